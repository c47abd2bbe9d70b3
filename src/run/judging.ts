import { isCalibrationAgent } from '../agents/resolve.js'
import type { Hidden } from '../judge/blind.js'
import type { JudgeClient } from '../judge/client.js'
import { judgeAll, type Submission } from '../judge/panel.js'
import { hasSameTerms } from '../judge/setup.js'
import { settle } from '../scoring/settle.js'
import { type JudgeRequest, readJudgeRequest } from '../store/judge-request.js'
import type { Judgement, JudgeTerms } from '../store/judgement-schema.js'
import { writeTrial } from '../store/run-folder.js'
import type { TrialRecord } from '../store/trial-schema.js'

export interface Judging {
  client: JudgeClient
  hidden: Omit<Hidden, 'names'>
  signal: AbortSignal
  onStart(count: number): void
  onJudged(trial: TrialRecord): void
}

/** Gives each trial with a rubric a verdict under the judge's terms, and stores it. Ctrl-C leaves the rest pending. */
export async function judgeTrials(runDir: string, trials: TrialRecord[], judging: Judging): Promise<TrialRecord[]> {
  const { client, signal } = judging
  const latest = new Map(trials.map((trial) => [trial.caseId, trial]))
  const store = async (trial: TrialRecord, judgement: Judgement): Promise<TrialRecord> => {
    const settled = settle(trial, judgement)
    await writeTrial(runDir, settled)
    latest.set(trial.caseId, settled)
    return settled
  }
  const roundOf = ({ evalId, layer }: TrialRecord): string => `${evalId}/${layer}`
  const withSilentAgent = new Set(
    trials.filter(({ judgement, telemetry }) => judgement && telemetry?.eventCount === 0).map(roundOf),
  )

  const submissions: Submission[] = []
  for (const trial of trials) {
    if (!trial.judgement || isFinal(trial.judgement, client.setup.terms)) continue
    const { weight, metric, canLift } = trial.judgement
    const rubric = { weight, metric, canLift }
    const request = readJudgeRequest(runDir, trial.caseId)
    const reason = whyNotNeeded(trial, request)
    if (reason) {
      judging.onJudged(await store(trial, { ...rubric, status: 'not-needed', reason }))
      continue
    }
    // Another judge's verdict must not stand beside this one's, even if the run ends now.
    if (!trial.pending) await store(trial, { ...rubric, status: 'pending' })
    // Compared agents get the same terms: what one of them cannot show, none does.
    if (withSilentAgent.has(roundOf(trial))) request.evidence.actions = ''
    submissions.push({
      request,
      onRuling: async (ruling) => judging.onJudged(await store(trial, { ...rubric, ...ruling })),
    })
  }

  if (submissions.length > 0 && !signal.aborted) {
    judging.onStart(submissions.length)
    await judgeAll(submissions, client, { ...judging.hidden, names: namesIn(trials) }, signal).catch(
      (error: unknown) => {
        if (!signal.aborted) throw error
      },
    )
  }
  return [...latest.values()]
}

function isFinal(judgement: Judgement, terms: JudgeTerms): boolean {
  return judgement.status === 'not-needed' || (judgement.status === 'judged' && hasSameTerms(judgement, terms))
}

function whyNotNeeded({ checks, judgement }: TrialRecord, { evidence }: JudgeRequest): string | undefined {
  if (evidence.diff === '' && evidence.finalAnswer.trim() === '') return 'there is no change and no answer to judge'
  const earnedNothing = checks.every(({ score, isJudged }) => isJudged || score === 0)
  return earnedNothing && !judgement?.canLift ? 'not judged, since a verdict cannot make up for the checks' : undefined
}

/** Calibration agents print nothing, and their names are everyday words. */
function namesIn(trials: TrialRecord[]): string[] {
  return trials
    .filter(({ agent }) => !isCalibrationAgent(agent))
    .flatMap(({ agent, telemetry }) => [agent, ...agent.split(/[:@]/).slice(0, 2), telemetry?.model ?? ''])
}
