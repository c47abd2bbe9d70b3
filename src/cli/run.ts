import { asWord } from '../agents/command-template.js'
import { variableName } from '../config/schema.js'
import { COMMAND_VARIABLE, EVERY_AGENT } from '../config/sources.js'
import { EVERY_EVAL_FILE, startVitest } from './start-vitest.js'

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
  minutes?: string
  timeLimit?: string
  browser?: string
  contextModes?: string
  maxLoops?: string
  realOnly?: boolean
  runId?: string
  shard?: string
  baseline?: string
  regressionThreshold?: string
  failOnRegression?: boolean
  title?: string
  dryRun?: boolean
  scoreExisting?: boolean
  cache?: boolean
}

/** The agent's name when only `--executor-command` is given. */
const UNNAMED_AGENT = 'custom'

export async function run(root: string, filters: string[], flags: RunFlags): Promise<void> {
  const selection = filters.length > 0 ? ['--project=evals', ...filters] : EVERY_EVAL_FILE
  const title = flags.title === undefined ? [] : [`--testNamePattern=${flags.title}`]
  const shard = flags.shard === undefined ? [] : [`--shard=${flags.shard}`]
  process.env[COMMAND_VARIABLE] = ['npx', 'qa-bench', ...process.argv.slice(2)].map(asWord).join(' ')
  process.exitCode = await startVitest(root, [...selection, ...title, ...shard], asVariables(flags))
}

function asVariables(flags: RunFlags): Record<string, string | undefined> {
  const agents = flags.agent ?? flags.executor ?? (flags.executorCommand === undefined ? undefined : UNNAMED_AGENT)
  return {
    [variableName('agents')]: agents,
    [variableName('evalIds')]: flags.fixtures,
    [variableName('repetitions')]: flags.repetitions,
    [variableName('seeds')]: flags.seeds,
    [variableName('timeLimit')]: flags.minutes === undefined ? flags.timeLimit : `${flags.minutes}m`,
    [variableName('browser')]: flags.browser,
    [variableName('contextModes')]: flags.contextModes,
    [variableName('maxLoops')]: flags.maxLoops,
    [variableName('realOnly')]: flags.realOnly ? '1' : undefined,
    [variableName('runId')]: flags.runId,
    [variableName('baseline')]: flags.baseline,
    [variableName('regressionThreshold')]: flags.regressionThreshold,
    [variableName('failOnRegression')]: flags.failOnRegression ? '1' : undefined,
    [variableName('dryRun')]: flags.dryRun ? '1' : undefined,
    [variableName('scoreExisting')]: flags.scoreExisting ? '1' : undefined,
    [variableName('gradeCache')]: flags.cache === false ? '0' : undefined,
    [variableName('cmd', EVERY_AGENT)]: flags.executorCommand,
    [variableName('version', EVERY_AGENT)]: flags.executorVersion,
    [variableName('model', EVERY_AGENT)]: flags.model,
    [variableName('effort', EVERY_AGENT)]: flags.effort,
  }
}
