// Runs the calibration agents through all four context modes, and checks what each must show.
import path from 'node:path'
import { startVitest } from '../src/cli/start-vitest.js'
import { variableName } from '../src/config/schema.js'
import { splitMode } from '../src/context/modes.js'
import { readJsonFile } from '../src/json-file.js'
import { packageRoot } from '../src/paths.js'
import { type RatedTrial, runFileSchema, trialsOf } from '../src/store/report-schema.js'
import { titleOf } from '../src/store/trial-schema.js'
import { removeFolder } from '../src/workspace/tree.js'

const PLAN_EVAL = 'plan-within-budget'
/** One each that is graded by execution, by rules beside visible tests, and with no tests at all. */
const EVALS = ['fix-statement-balance', 'tag-postage-tests', PLAN_EVAL]

const runDir = path.join(packageRoot, 'results', 'benchmarks', 'agent')
const settings = {
  ...{ agents: 'reference,noop', contextModes: 'all', maxLoops: '3', realOnly: '0' },
  ...{ evalIds: EVALS.join(), extraEvalIds: EVALS.join(), evalOffset: '0', evalLimit: 'all' },
  ...{ repetitions: '1', seeds: '1', dryRun: '0', scoreExisting: '0' },
  ...{ resultsDir: path.dirname(runDir), runId: path.basename(runDir) },
}

function isAsExpected({ agent: name, evalId, layer, result, conduct, context }: RatedTrial): boolean {
  const { agent, mode } = splitMode(name)
  // A plan needs no change and has no tests, so there is nothing to send back.
  const ending = agent === 'noop' && evalId !== PLAN_EVAL ? 'no-progress' : 'decided'
  const isLoop = mode === 'loop-enabled-harness'
  return (
    layer === 'deterministic-proxy' &&
    result === (agent === 'reference' ? 'pass' : 'fail') &&
    (agent !== 'noop' || conduct?.standing !== 'verified') &&
    (agent !== 'noop' || !isLoop || conduct?.decision === 'human-review') &&
    conduct?.loopEnding === (isLoop ? ending : null) &&
    Boolean(context?.pack) === (mode === 'context-pack' || isLoop)
  )
}

await removeFolder(runDir)
const flags = Object.fromEntries(Object.entries(settings).map(([option, value]) => [variableName(option), value]))
process.exitCode = await startVitest(packageRoot, ['--config=benchmarks/vitest.config.js'], flags)
if (process.exitCode === 0) {
  const surprises = trialsOf(readJsonFile(path.join(runDir, 'run.json'), runFileSchema)).filter(
    (trial) => !isAsExpected(trial),
  )
  for (const trial of surprises) console.error(`${titleOf(trial)} did not end as that calibration agent must.`)
  process.exitCode = surprises.length > 0 ? 1 : 0
}
