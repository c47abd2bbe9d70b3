import { existsSync, readFileSync } from 'node:fs'
import type { ChatCompletionMessageParam } from 'openai/resources/chat/completions'
import { print } from './events.mjs'
import type { Ask } from './model.mjs'
import { runTool } from './tools.mjs'

const INSTRUCTIONS = `You work alone on the project in the current folder, through the tools. Nobody can answer questions.
A reply without a tool call is your final answer, and ends the work.`

/** An iteration is one request to the model, and the tool calls of its reply. */
export async function runLoop(
  ask: Ask,
  prompt: string,
  maxIterations: number,
  messageFile?: string,
): Promise<'completed' | 'iteration-limit'> {
  const messages: ChatCompletionMessageParam[] = [
    { role: 'system', content: INSTRUCTIONS },
    { role: 'user', content: prompt },
  ]
  let awaited = messageFile
  for (let iteration = 0; iteration < maxIterations; iteration++) {
    if (awaited && existsSync(awaited)) {
      messages.push({ role: 'user', content: readFileSync(awaited, 'utf8') })
      awaited = undefined
    }
    const { model, reasoning, text, usage, calls, message, finishReason } = await ask(messages)
    print({ type: 'reply', model, reasoning, text, usage })
    if (calls.length === 0) {
      if (finishReason !== 'length' && finishReason !== 'content_filter') return 'completed'
      throw new Error(`The model's reply was cut off (${finishReason}).`)
    }

    messages.push(message)
    for (const { id, name, input } of calls) {
      print({ type: 'tool-call', id, name, input: input ?? {} })
      const result = await runTool(name, input)
      print({ type: 'tool-result', id, ...result })
      const exit = result.exitCode === undefined ? '' : `Exit code ${result.exitCode}\n`
      messages.push({ role: 'tool', tool_call_id: id, content: exit + result.output || '(empty)' })
    }
  }
  return 'iteration-limit'
}
