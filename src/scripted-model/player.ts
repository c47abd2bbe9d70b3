import { appUrlIn } from '../hunt/brief.js'
import { callsFor } from './calls.js'
import { exampleOf } from './json-schema.js'
import type { Call, Conversation, Failure } from './protocols/protocol.js'
import type { FailStep, Step, ToolStep } from './steps.js'

export type Move = { kind: 'main' | 'side'; text?: string; call?: Call } | { kind: 'failure'; failure: Failure }

const LAST_WORD = 'Done.'

/** Finds its place in the script by replaying the conversation. Only the failures that were sent are remembered. */
export function createPlayer(steps: Step[]): (conversation: Conversation) => Move {
  const failuresSent = new Map<FailStep, number>()

  function failsNow(step: FailStep): boolean {
    const sent = failuresSent.get(step) ?? 0
    failuresSent.set(step, sent + 1)
    return sent < (step.times ?? Number.POSITIVE_INFINITY)
  }

  return ({ tools, results, userTexts, answerSchema }) => {
    if (tools.length === 0) {
      return { kind: 'side', text: answerSchema ? JSON.stringify(exampleOf(answerSchema)) : 'Scripted reply' }
    }
    if (isSubAgent(userTexts, steps)) return { kind: 'main', text: LAST_WORD }

    let replayed = 0
    let said: string[] = []
    for (const step of steps) {
      if ('say' in step) said.push(step.say)
      else if ('fail' in step) {
        if (replayed === results.length && failsNow(step)) return { kind: 'failure', failure: failureOf(step) }
      } else {
        const calls = callsFor(withAppUrl(step, userTexts), tools)
        let next = calls.next()
        while (!next.done) {
          const result = results[replayed++]
          if (result === undefined) return { kind: 'main', text: said.join('\n') || undefined, call: next.value }
          said = []
          next = calls.next(result)
        }
        if (!next.value) {
          const names = tools.map(({ name }) => name).join(', ')
          return {
            kind: 'main',
            text: `The script stops at step ${steps.indexOf(step) + 1}: none of these tools can do it: ${names}.`,
          }
        }
      }
    }
    return { kind: 'main', text: said.join('\n') || LAST_WORD }
  }
}

/** A hunt's app has a new address in each trial, and an MCP tool reads no variable. */
function withAppUrl(step: ToolStep, userTexts: string[]): ToolStep {
  const url = appUrlIn(userTexts.join('\n'))
  return 'tool' in step && url ? JSON.parse(JSON.stringify(step).replaceAll('{app_url}', url)) : step
}

/** A sub-agent that played the script would start another. It is known by the task that the script gave it. */
function isSubAgent(userTexts: string[], steps: Step[]): boolean {
  return steps.some((step) => {
    const task = 'tool' in step && typeof step.input === 'object' && (step.input.prompt ?? step.input.message)
    return typeof task === 'string' && task !== '' && userTexts.some((text) => text.trimEnd().endsWith(task.trimEnd()))
  })
}

function failureOf({ fail, code }: FailStep): Failure {
  return { status: fail, code, message: `The script fails this request with ${fail}${code ? ` (${code})` : ''}.` }
}
