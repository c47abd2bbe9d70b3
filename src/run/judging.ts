import pLimit from 'p-limit'
import { isCalibrationAgent } from '../agents/resolve.js'
import { allOf } from '../all-of.js'
import type { Hidden } from '../judge/blind.js'
import type { JudgeClient } from '../judge/client.js'
import { matchFindings, matchingTermsOf } from '../judge/matching.js'
import { judgeAll, type Submission } from '../judge/panel.js'
import { hasSameTerms } from '../judge/setup.js'
import { withFindings } from '../scoring/hunt-score.js'
import { settle } from '../scoring/settle.js'
import { type JudgeRequest, readJudgeRequest } from '../store/judge-request.js'
import type { Judgement, JudgeTerms } from '../store/judgement-schema.js'
import { readLabels } from '../store/labels.js'
import { writeTrial } from '../store/run-folder.js'
import type { TrialRecord } from '../store/trial-schema.js'

export interface Judging {
  client: JudgeClient
  hidden: Omit<Hidden, 'names'>
  signal: AbortSignal
  onStart(count: number): void
  onJudged(trial: TrialRecord): void
}

const OF_HUNT = { weight: 1, canLift: true }

/** Gives each trial with a rubric, or with findings to match, a verdict under the judge's terms, and stores it. Ctrl-C leaves the rest pending. */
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
  const hunts: TrialRecord[] = []
  for (const trial of trials) {
    if (!trial.judgement || isFinal(trial.judgement, trial.hunt ? matchingTermsOf(client) : client.setup.terms))
      continue
    if (trial.hunt) {
      hunts.push(trial.pending ? trial : await store(trial, { ...OF_HUNT, status: 'pending' }))
      continue
    }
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

  const hidden = { ...judging.hidden, names: namesIn(trials) }
  const matchHunt = async (trial: TrialRecord): Promise<void> => {
    const labels = readLabels(runDir, trial.caseId)
    const { reports, ...ruling } = await matchFindings(trial.hunt?.reports ?? [], labels, { client, hidden, signal })
    judging.onJudged(await store(withFindings(trial, reports), { ...OF_HUNT, ...ruling }))
  }
  if (submissions.length + hunts.length > 0 && !signal.aborted) {
    judging.onStart(submissions.length + hunts.length)
    const limit = pLimit(client.setup.judgeParallelism)
    await judgeAll(submissions, client, hidden, signal)
      .then(() => allOf(hunts.map((trial) => limit(matchHunt, trial))))
      .catch((error: unknown) => {
        if (!signal.aborted) throw error
      })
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
