import { execa } from 'execa'
import type { Agent, CommandAgent } from '../agents/agent.js'
import { checkAgent } from '../agents/check.js'
import { MAX_COMMAND_BYTES } from '../agents/command-template.js'
import { invocationOf, placesUnder } from '../agents/invocation.js'
import { profileOf } from '../agents/profile.js'
import { detectLayer } from '../agents/scripted-model.js'
import { type AppBuild, loadApp } from '../apps/app.js'
import { placementOf } from '../apps/hosted.js'
import type { Fixture } from '../catalog/fixture.js'
import { variableName } from '../config/schema.js'
import { checkContextKey } from '../context/key.js'
import { InputError, messageOf } from '../errors.js'
import { PACKAGE_OF_TOOL, PLAYWRIGHT_PACKAGE } from '../hunt/browser.js'
import { checkHunt } from '../hunt/check.js'
import { displayPath } from '../paths.js'
import type { Host } from '../sandbox/host.js'
import { addBrowser, inspectHost } from '../sandbox/inspect-host.js'
import { findProgram } from '../sandbox/installs.js'
import { oneLine } from '../text.js'
import { hostingOf } from '../vendors/hosting.js'
import { declaredDependencies, findPackage, installCommand } from '../workspace/dependencies.js'
import { startingTree } from '../workspace/provision.js'
import { lacksOf } from '../workspace/supply.js'
import { TreeTooLargeError } from '../workspace/tree.js'
import { HostChecks } from './check-hosts.js'
import type { PlannedEval } from './context.js'
import { checkDevices } from './devices.js'
import { type Plan, refuseProxies, trialsIn } from './plan.js'

/** Checks a plan against this machine before anything is spent. What an eval lacks blocks it; a missing agent stops the run. */
export async function preflight(plan: Plan, scratchDir: string): Promise<{ plan: Plan; host: Host }> {
  const { root, config } = plan
  const fixtures = plan.evals.map(({ fixture }) => fixture)
  const bare = hidingOriginals(await inspectHost(root, scratchDir, config), fixtures)
  const browser = fixtures.some(({ requires }) => requires.includes('browser'))
    ? await addBrowser(bare, config)
    : undefined
  const { host, lackedDevices } = await checkDevices(browser?.kind === 'found' ? browser.host : bare, fixtures, config)

  const hosting = hostingOf(config, scratchDir)
  const hosts = new HostChecks(config, hosting)
  const hasHunts = fixtures.some(({ hunt }) => hunt)
  const active = new Set(trialsIn(plan).map(({ agent }) => agent))
  const ready = async (agent: Agent): Promise<Agent> => {
    if (agent.kind === 'calibration') return agent
    const checked = active.has(agent.name) ? await checkAgent(agent, host, config, fixtures) : agent
    if (active.has(agent.name)) await assertCommandCanRun(checked, plan)
    if (active.has(agent.name) && hasHunts) assertHasBrowserTool(agent, root)
    if (active.has(agent.name) && hasHunts) await hosts.checkService(checked)
    return { ...checked, layer: await detectLayer(agent) }
  }
  const checks = await Promise.allSettled(plan.agents.map(ready))
  const problems = checks.flatMap((check) => (check.status === 'rejected' ? messageOf(check.reason) : []))
  if (problems.length > 0) throw new InputError(problems.join('\n'))
  const agents = checks.flatMap((check) => (check.status === 'fulfilled' ? check.value : []))

  if (hasHunts && agents.some((agent) => agent.kind === 'command' && agent.browser)) await hosts.checkBrowserHost()

  const scripted = agents.filter((agent) => agent.kind === 'command' && agent.layer === 'deterministic-proxy')
  if (config.settings.realOnly) refuseProxies(scripted.map(({ name }) => name))
  const evals: PlannedEval[] = []
  for (const planned of plan.evals) {
    const { fixture } = planned
    const app = fixture.app && (await loadApp(fixture.app.dir, fixture.app.bugs))
    const placement = app && placementOf(app, fixture.hunt, hosting)
    const noBrowser = browser?.kind === 'missing' ? browser.reason : undefined
    // Stored findings are set against labels without the app.
    const startsApp = !(config.settings.scoreExisting && fixture.hunt?.method === 'labels')
    const lacks = await findLacks(fixture, { app, isProcess: startsApp && !placement }, host, noBrowser)
    const lackOfHost = startsApp && placement ? await hosts.lackOf(placement) : undefined
    if (lackOfHost) lacks.push(lackOfHost)
    lacks.push(...planned.fixture.requires.flatMap((need) => lackedDevices.get(need) ?? []))
    const trials = planned.trials.map((trial) =>
      scripted.some(({ name }) => name === trial.agent) ? { ...trial, layer: 'deterministic-proxy' as const } : trial,
    )
    evals.push({ ...planned, trials, blockedBy: lacks.join('; ') || undefined })
  }
  return { plan: { ...plan, agents, evals }, host }
}

/** A generated eval's repository, and its stored copy, hold the removed tests and the source without the bug. */
function hidingOriginals(host: Host, fixtures: Fixture[]): Host {
  const repositories = fixtures.flatMap(({ repository }) => repository?.path ?? [])
  const copies = fixtures.flatMap(({ repository, templateDir }) => (repository && templateDir) ?? [])
  return { ...host, veiled: [...host.veiled, ...repositories], forbidden: [...host.forbidden, ...copies] }
}

async function findLacks(
  fixture: Fixture,
  { app, isProcess }: { app?: AppBuild; isProcess: boolean },
  host: Host,
  noBrowser: string | undefined,
): Promise<string[]> {
  const workspace = await startingTree(fixture).catch((error: unknown) => {
    if (!(error instanceof TreeTooLargeError)) throw error
    throw new InputError(`The workspace of ${displayPath(fixture.dir)} has ${error.message}, which is the limit.`)
  })
  const programs = [
    ...fixture.requires.filter((need) => need.startsWith('binary:')).map((need) => need.slice('binary:'.length)),
    ...(app?.start && isProcess ? [...app.programs, ...(app.start[0].includes('/') ? [] : [app.start[0]])] : []),
  ]
  // An eval that runs nothing can do without its project's packages.
  const runsCode = (fixture.gradedBy === 'execution' || app !== undefined) && !fixture.repository
  const packages = runsCode
    ? [...new Set([...declaredDependencies(workspace), ...(fixture.hunt ? [PLAYWRIGHT_PACKAGE] : [])])].filter(
        (name) => !findPackage(name, host.projectRoot),
      )
    : []
  if (fixture.hunt) checkHunt(fixture, app)
  checkContextKey(fixture, workspace)
  return [
    ...(fixture.hunt && !app ? [`there is no fixtures/apps/${fixture.hunt.app}/app.json to start the app`] : []),
    ...(noBrowser && fixture.requires.includes('browser') ? [noBrowser] : []),
    ...programs.filter((name) => !findProgram(name, host.path)).map((name) => `"${name}" is not on the PATH`),
    ...(fixture.repository ? lacksOf(fixture.repository) : []),
    ...(packages.length > 0 ? [`packages are missing: run "${installCommand(packages)}"`] : []),
  ]
}

function assertHasBrowserTool({ name, browser }: CommandAgent, root: string): void {
  const needed = browser && PACKAGE_OF_TOOL[browser]
  if (needed && !findPackage(needed, root))
    throw new InputError(`The agent "${name}" cannot start: it needs ${needed}. Run: ${installCommand([needed])}`)
}

async function assertCommandCanRun(agent: CommandAgent, { evals, config }: Plan): Promise<void> {
  const [profile, places] = [profileOf(agent, config), placesUnder('/'.repeat(200))]
  for (const [index, { fixture, prompt }] of evals.entries()) {
    const { command } = invocationOf(agent, profile, { fixture, prompt, seed: 0, maxIterations: 1 }, places)
    const bytes = Math.max(...command.map((word) => Buffer.byteLength(word)))
    if (bytes <= MAX_COMMAND_BYTES) {
      if (index === 0 && agent.template !== undefined) await assertShellReads(command.at(-1) ?? '', agent)
      continue
    }
    throw new InputError(
      `The command of "${agent.name}" for ${fixture.evalId} has ${bytes} bytes, and a command line takes ${MAX_COMMAND_BYTES}. Use {prompt_file} or standard input in place of {prompt}.`,
    )
  }
}

async function assertShellReads(line: string, { family }: CommandAgent): Promise<void> {
  const { failed, stderr } = await execa('/bin/sh', ['-n', '-c', line], { reject: false })
  if (!failed) return
  throw new InputError(
    `${variableName('cmd', family)} is not a valid shell command (${oneLine(stderr.split('\n')[0] ?? '', 120)}). In .env, put a command that holds a # or starts with a quote in backticks.`,
  )
}
