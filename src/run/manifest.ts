import { readFileSync } from 'node:fs'
import path from 'node:path'
import { execa } from 'execa'
import { type Agent, layerOf } from '../agents/agent.js'
import { foldersOf } from '../catalog/fixture.js'
import { withImports } from '../catalog/imports.js'
import type { Config } from '../config/load.js'
import type { Settings } from '../config/schema.js'
import { hasPack, splitMode } from '../context/modes.js'
import { PACKAGE_NAME } from '../paths.js'
import type { Host } from '../sandbox/host.js'
import type { EvalLabels, Manifest, Reproducibility } from '../store/manifest-schema.js'
import { FORMAT_VERSION } from '../store/trial-schema.js'
import { packageVersion } from '../version.js'
import { readSourceTree, startingTree } from '../workspace/provision.js'
import { hashTree, sha256 } from '../workspace/tree.js'
import type { PlannedEval } from './context.js'
import { providerOf } from './desk.js'
import { type Plan, trialsIn } from './plan.js'

export async function describeRun(
  plan: Plan,
  host: Host,
  { runId, vitestVersion, huntSeed }: { runId: string; vitestVersion: string; huntSeed: number },
): Promise<Manifest> {
  const byEval = async <Value>(
    describe: (planned: PlannedEval) => Value | Promise<Value>,
  ): Promise<Record<string, Value>> => {
    const described: Record<string, Value> = {}
    for (const planned of plan.evals) described[planned.fixture.evalId] = await describe(planned)
    return described
  }
  const hashFolder = folderHasher()
  const { settings, seeds } = plan.config
  const ofHunts = plan.evals.some(({ fixture }) => fixture.hunt) ? { huntSeed } : {}

  return {
    formatVersion: FORMAT_VERSION,
    runId,
    startedAt: new Date().toISOString(),
    suite: plan.suite,
    evals: await byEval(labelsOf),
    trials: trialsIn(plan),
    reproducibility: {
      generatedBy: `${PACKAGE_NAME} ${packageVersion()}`,
      git: await gitState(plan.root),
      node: process.version,
      vitest: vitestVersion,
      platform: process.platform,
      arch: process.arch,
      sandbox: host.seal.kind === 'bwrap' ? { kind: 'bwrap', sealed: true } : { ...host.seal, sealed: false },
      toolPolicy: {
        hiddenHostTools: settings.hideHostTools,
        agentNetwork: 'host',
        webTools: !settings.preventCheating,
      },
      judge: plan.judge?.terms ?? null,
      settings: { ...withoutEndpoints(settings), repetitions: seeds.length, seeds, ...ofHunts },
      agents: Object.fromEntries(plan.agents.map((agent) => [agent.name, describeAgent(agent, plan.config)])),
      fixtureHashes: await byEval(fixtureHasher(hashFolder)),
      inputHashes: await byEval(async ({ fixture }) => {
        const app = fixture.app ? [await hashFolder(path.join(fixture.app.dir, 'source')), ...fixture.app.bugs] : []
        return sha256([hashTree(await startingTree(fixture)), ...app].join())
      }),
      promptHashes: await byEval(({ prompt }) => sha256(prompt)),
      shards: plan.shard && [plan.shard],
    },
  }
}

/** A URL can hold a password or name a private host. */
function withoutEndpoints(settings: Settings): Record<string, unknown> {
  return Object.fromEntries(Object.entries(settings).filter(([name]) => !/(Url|ApiKey)$/.test(name)))
}

function labelsOf({ fixture: { name, mode, capability, difficulty, metricIds, gradedBy } }: PlannedEval): EvalLabels {
  return { name, mode, capability, difficulty, metricIds, gradedBy }
}

/** A command may hold a key, so only its hash is kept. */
function describeAgent(agent: Agent, config: Config): Reproducibility['agents'][string] {
  const command = agent.kind === 'command' ? agent : undefined
  const { mode } = splitMode(agent.name)
  return {
    layer: layerOf(agent),
    contextProvider: hasPack(mode) ? providerOf(config).name : undefined,
    maxLoops: mode === 'loop-enabled-harness' ? config.settings.maxLoops : undefined,
    instructionsFile: mode === 'no-context' ? undefined : command?.instructionsFile,
    model: command?.model ?? null,
    effort: command?.effort ?? null,
    maxSubagents: command?.maxSubagents,
    version: command?.version ?? null,
    commandHash: command?.template === undefined ? null : sha256(command.template),
    launchHash: command && sha256(`${command.binary} ${command.baseUrl}`),
    credential: command?.credential?.kind ?? null,
    passedVariables: Object.keys(command?.variables ?? {}).sort(),
    heldToIterationBudget: command?.holdsIterations ?? null,
  }
}

/** Hashes all that decides an eval's result. */
export function fixtureHasher(
  hashFolder = folderHasher(),
): (entry: Pick<PlannedEval, 'file' | 'fixture'>) => Promise<string> {
  return async ({ file, fixture }) => {
    const folders = await Promise.all(foldersOf(fixture).map(hashFolder))
    return sha256([...withImports(file).map((each) => sha256(readFileSync(each))), ...folders].join())
  }
}

/** Many evals share one app and one template. */
function folderHasher(): (dir: string) => Promise<string> {
  const hashes = new Map<string, Promise<string>>()
  return (dir) => {
    const hash = hashes.get(dir) ?? readSourceTree(dir).then(hashTree)
    hashes.set(dir, hash)
    return hash
  }
}

async function gitState(cwd: string): Promise<Reproducibility['git']> {
  const git = execa({ cwd, reject: false, env: { GIT_OPTIONAL_LOCKS: '0' } })
  const [head, status] = await Promise.all([git`git rev-parse HEAD --abbrev-ref HEAD`, git`git status --porcelain`])
  if (head.failed) return null
  const [sha = '', branch = ''] = head.stdout.split('\n')
  return { sha, branch, dirty: status.stdout !== '' }
}
