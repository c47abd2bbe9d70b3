import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import path from 'node:path'
import type { Redactor } from '../../src/sandbox/redact.js'
import { readEvents } from '../../src/store/events.js'
import { type RatedTrial, type Report, trialsOf } from '../../src/store/report-schema.js'
import { caseFiles, writeAtomically } from '../../src/store/run-folder.js'
import { titleOf } from '../../src/store/trial-schema.js'

const LONGEST_TEXT = 40_000
const LONGEST_TOOL_INPUT = 500
const MOST_TOOL_CALLS = 200

/** Writes the scored trials as a JSON list with DeepEval's own key names, and gives the file. Nothing is sent. */
export async function exportForDeepEval(runDir: string, report: Report, redactor: Redactor): Promise<string> {
  const lines: string[] = []
  for (const trial of trialsOf(report).filter(({ score }) => score !== null)) {
    const testCase = await testCaseOf(trial, runDir, report, redactor)
    lines.push(
      JSON.stringify(testCase, (_, value) => (typeof value === 'string' ? asText(redactor.text(value)) : value)),
    )
  }
  const file = path.join(runDir, 'deepeval.json')
  await writeAtomically(file, `[\n${lines.join(',\n')}\n]\n`)
  return file
}

/** DeepEval takes `[DEEPEVAL:IMAGE:…]` in any text for an attachment to load. */
function asText(text: string): string {
  return text.replaceAll('[DEEPEVAL:', '[DEEPEVAL :')
}

async function testCaseOf(trial: RatedTrial, runDir: string, report: Report, redactor: Redactor): Promise<object> {
  const { caseId, evalId, agent, repetition, layer, result, score, durationMs, checks, tokenUsage } = trial
  const files = caseFiles(runDir, caseId)
  const read = async (file: string): Promise<string> => (existsSync(file) ? readFile(file, 'utf8') : '')
  // Cutting first could leave half a secret, which would no longer be found.
  const cut = (whole: string, most = LONGEST_TEXT): string => {
    const text = redactor.text(whole)
    return text.length > most ? `${text.slice(0, most)}… [${text.length - most} characters left out]` : text
  }
  const toolCalls: object[] = []
  for await (const event of readEvents(files.events)) {
    if (event.type !== 'tool-call') continue
    const input = Object.entries(event.input).map(([name, value]) => {
      const text = typeof value === 'string' ? value : JSON.stringify(value)
      return [redactor.text(name), text.length > LONGEST_TOOL_INPUT ? cut(text, LONGEST_TOOL_INPUT) : value]
    })
    if (toolCalls.push({ name: event.name, input_parameters: Object.fromEntries(input) }) === MOST_TOOL_CALLS) break
  }
  const output = [trial.finalAnswer ?? '', await read(files.diff)]
    .filter((part) => part.trim())
    .map((part) => cut(part))

  return {
    name: titleOf(trial),
    input: await read(files.prompt),
    // DeepEval's metrics refuse an empty output.
    actual_output: output.join('\n\n') || '(no answer and no changed file)',
    tools_called: toolCalls,
    additional_metadata: {
      ...{ runId: report.runId, caseId, evalId, agent, repetition, layer, result, score, durationMs },
      ...{ totalTokens: tokenUsage.totalTokens, costUsd: tokenUsage.estimatedCostUsd },
      checks: checks.map(({ id, score: earned }) => ({ id, score: earned })),
    },
  }
}
