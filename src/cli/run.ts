import path from 'node:path'
import { execaNode } from 'execa'
import { variableName } from '../config/schema.js'
import { EVERY_AGENT, FLAGS_VARIABLE } from '../config/sources.js'
import { InputError } from '../errors.js'
import { findPackage } from '../workspace/dependencies.js'

export interface RunFlags {
  agent?: string
  executor?: string
  executorCommand?: string
  executorVersion?: string
  model?: string
  effort?: string
  fixtures?: string
  repetitions?: string
  seeds?: string
  runId?: string
  baseline?: string
  regressionThreshold?: string
  failOnRegression?: boolean
  title?: string
  dryRun?: boolean
  scoreExisting?: boolean
}

/** The agent's name when only `--executor-command` is given. */
const UNNAMED_AGENT = 'custom'

export async function run(root: string, filters: string[], flags: RunFlags): Promise<void> {
  const vitest = findPackage('vitest', root)
  if (!vitest) throw new InputError('Vitest is not installed here. "qa-bench init" sets up a project.')
  const selection = filters.length > 0 ? ['--project=evals', ...filters] : ['.eval.ts']
  const title = flags.title === undefined ? [] : [`--testNamePattern=${flags.title}`]

  const child = execaNode(path.join(vitest, 'vitest.mjs'), ['run', ...selection, ...title], {
    cwd: root,
    env: { [FLAGS_VARIABLE]: JSON.stringify(asVariables(flags)) },
    stdio: 'inherit',
    ipc: false,
    forceKillAfterDelay: false,
    reject: false,
  })
  // Vitest ends the run in order and sets the exit status. This process only waits for it.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal))
  process.exitCode = (await child).exitCode ?? 1
}

function asVariables(flags: RunFlags): Record<string, string | undefined> {
  const agents = flags.agent ?? flags.executor ?? (flags.executorCommand === undefined ? undefined : UNNAMED_AGENT)
  return {
    [variableName('agents')]: agents,
    [variableName('evalIds')]: flags.fixtures,
    [variableName('repetitions')]: flags.repetitions,
    [variableName('seeds')]: flags.seeds,
    [variableName('runId')]: flags.runId,
    [variableName('baseline')]: flags.baseline,
    [variableName('regressionThreshold')]: flags.regressionThreshold,
    [variableName('failOnRegression')]: flags.failOnRegression ? '1' : undefined,
    [variableName('dryRun')]: flags.dryRun ? '1' : undefined,
    [variableName('scoreExisting')]: flags.scoreExisting ? '1' : undefined,
    [variableName('cmd', EVERY_AGENT)]: flags.executorCommand,
    [variableName('version', EVERY_AGENT)]: flags.executorVersion,
    [variableName('model', EVERY_AGENT)]: flags.model,
    [variableName('effort', EVERY_AGENT)]: flags.effort,
  }
}
