import { readFile } from 'node:fs/promises'
import type { Fixture } from '../catalog/fixture.js'
import type { Grade } from '../grading/grade.js'
import { describeActions, describeResults, judgeRequestOf, plainAnswerIn } from '../judge/request.js'
import type { Execution } from '../run/context.js'
import { Redactor } from '../sandbox/redact.js'
import { writeJudgeRequest } from '../store/judge-request.js'
import type { Judgement } from '../store/judgement-schema.js'
import { writeLabels } from '../store/labels.js'
import { caseFiles } from '../store/run-folder.js'
import type { Work } from '../store/work.js'

/** Stores what the judge will be asked about a trial. It is stored without a judge too, for a resume that has one. */
export async function submitToJudge(
  grade: Grade,
  { fixture, work, caseId }: { fixture: Fixture; work: Work; caseId: string },
  { runDir, secrets, hasJudge }: Execution,
): Promise<Judgement | undefined> {
  if (grade.hunt?.labels) {
    await writeLabels(runDir, caseId, grade.hunt.labels)
    return { weight: 1, canLift: true, status: hasJudge ? 'pending' : 'no-judge' }
  }
  if (!grade.rubric) return undefined
  const files = caseFiles(runDir, caseId)
  const { observation } = work
  const isPlain = observation?.telemetry.eventCount === 0
  const request = judgeRequestOf(fixture, {
    diff: await readFile(files.diff, 'utf8'),
    finalAnswer: isPlain ? await plainAnswerIn(files.transcript) : (observation?.finalAnswer ?? ''),
    actions: await describeActions(files.events),
    executedResults: describeResults(grade),
  })
  const redactor = new Redactor(secrets)
  const masked = Object.entries(request.evidence).map(([section, text]) => [section, redactor.text(text)])
  await writeJudgeRequest(runDir, caseId, { ...request, evidence: Object.fromEntries(masked) })
  return { ...grade.rubric, status: hasJudge ? 'pending' : 'no-judge' }
}
