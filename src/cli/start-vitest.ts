import path from 'node:path'
import { execaNode } from 'execa'
import { ERRAND_VARIABLE, type Errand } from '../config/errand.js'
import { variableName } from '../config/schema.js'
import { FLAGS_VARIABLE } from '../config/sources.js'
import { InputError } from '../errors.js'
import { findPackage } from '../workspace/dependencies.js'

export const EVERY_EVAL_FILE = ['.eval.ts']

type Flags = Record<string, string | undefined>

/** Runs `vitest run` with flags that beat every other setting, and gives its exit status. */
export async function startVitest(
  root: string,
  args: string[],
  flags: Flags,
  errand?: Errand,
  cancelSignal?: AbortSignal,
  logFile?: string,
): Promise<number> {
  const vitest = findPackage('vitest', root)
  if (!vitest) throw new InputError('Vitest is not installed here. "qa-bench init" sets up a project.')
  const log = logFile && { file: logFile }
  const child = execaNode(path.join(vitest, 'vitest.mjs'), ['run', ...args], {
    cwd: root,
    env: { [FLAGS_VARIABLE]: JSON.stringify(flags), [ERRAND_VARIABLE]: errand && JSON.stringify(errand) },
    // An errand's own findings are for standard output, and the run's progress is not.
    stdio: log ? ['ignore', log, log] : ['inherit', errand ? 2 : 'inherit', 'inherit'],
    ipc: false,
    cancelSignal,
    forceKillAfterDelay: false,
    reject: false,
  })
  // Vitest ends the run in order and sets the exit status. This process only waits for it.
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const
  const passOn = (signal: NodeJS.Signals): void => void child.kill(signal)
  for (const signal of signals) process.on(signal, passOn)
  const { exitCode = 1 } = await child
  for (const signal of signals) process.off(signal, passOn)
  return exitCode
}

/** Runs just these evals, into `runDir`, whatever selection is configured. */
export function runErrand(
  root: string,
  errand: Errand,
  evalIds: string[],
  runDir: string,
  cancelSignal?: AbortSignal,
  logFile?: string,
): Promise<number> {
  const settings = {
    ...{ evalIds: evalIds.join(), extraEvalIds: evalIds.join(), evalOffset: '0', evalLimit: 'all' },
    ...{ repetitions: '1', seeds: '1', dryRun: '0', scoreExisting: '0', realOnly: '0', disablePreflight: '1' },
    ...{ resultsDir: path.dirname(runDir), runId: path.basename(runDir) },
  }
  const flags = Object.entries(settings).map(([option, value]) => [variableName(option), value])
  return startVitest(
    root,
    ['--project=evals', ...EVERY_EVAL_FILE],
    Object.fromEntries(flags),
    errand,
    cancelSignal,
    logFile,
  )
}
