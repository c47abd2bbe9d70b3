import { writeReports } from '../../reporters/files.js'
import { renderOverview } from '../../reporters/markdown.js'
import { appendStepSummary } from '../../reporters/step-summary.js'
import type { Terminal } from '../../reporters/terminal.js'
import { uploadToDashboard } from '../../reporters/uploads/dashboard.js'
import { exportForDeepEval } from '../../reporters/uploads/deepeval.js'
import { messageOf } from '../errors.js'
import { writeReview } from '../hunt/review.js'
import { displayPath } from '../paths.js'
import type { StartedRun } from '../run/start.js'
import { Redactor } from '../sandbox/redact.js'
import { applyGates, describeFailures } from '../scoring/gates.js'
import { type Gate, type Report, trialsOf } from '../store/report-schema.js'

export interface EndedRun {
  /** With its gates. */
  report: Report
  /** Sends the results on, and gives what should fail the run. It comes last, so that no table waits for a server. */
  publish(terminal: Terminal): Promise<string[]>
}

/** Applies the gates and writes the local files. Only a whole run that was asked for is gated or sent anywhere. */
export async function afterRun(run: StartedRun, finalized: Report, interrupted: boolean): Promise<EndedRun> {
  const { occasion, config } = run.plan
  const { settings } = config
  const { runDir, secrets } = run.execution
  const counts = occasion === 'asked' && !interrupted
  const gates = counts ? applyGates(finalized, run.baseline, settings) : skippedGates(run)
  const report = { ...finalized, gates }
  await writeReports(runDir, report)

  async function publish(terminal: Terminal): Promise<string[]> {
    if (occasion !== 'watch') await appendStepSummary(renderOverview(report), (problem) => terminal.warn(problem))
    // A person may be editing that file, and a slip there must not cost a run.
    await writeReview(runDir, trialsOf(report)).catch((error: unknown) => terminal.warn(messageOf(error)))
    if (!counts) return []

    const problems = describeFailures(gates)
    const redactor = new Redactor(secrets)
    if (settings.deepevalExport) {
      terminal.print(`Test cases for DeepEval: ${displayPath(await exportForDeepEval(runDir, report, redactor))}`)
    }
    if (settings.supatestEvalDashboardUpload) {
      const { kind, message } = await uploadToDashboard(report, settings, secrets)
      if (kind === 'uploaded') terminal.print(message)
      else if (settings.supatestEvalDashboardStrict) problems.push(message)
      else terminal.warn(message)
    }
    return problems
  }
  return { report, publish }
}

/** A CI job whose gate never runs should be able to see that. */
function skippedGates({ plan: { occasion, config } }: StartedRun): Gate[] {
  const { baseline, failOnRegression, minScore } = config.settings
  if (occasion === 'watch' || (baseline === undefined && !failOnRegression && minScore === undefined)) return []
  const why =
    occasion === 'asked' ? 'the run was interrupted' : 'the command did not ask for evals, as "vitest run evals" does'
  return [{ id: 'run', status: 'note', message: `Not applied, because ${why}.` }]
}
