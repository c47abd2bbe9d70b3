import type { ToolCall } from '../../src/agents/events.js'
import { readEvents } from '../../src/store/events.js'
import { oneLine } from '../../src/text.js'
import { bothEnds, excerpt } from './excerpt.js'
import type { Step, TextStep, ToolStep } from './page-data.js'

const MOST_STEPS = 400
const SHORTEST_TEXT = 60
const LONGEST_TEXT = 3000

/** What an agent did, in order, in about `room` characters. Texts get shorter first, and then the middle goes. */
export async function readTimeline(file: string, room: number): Promise<Step[]> {
  const half = Math.max(1, Math.floor(Math.min(MOST_STEPS, room / SHORTEST_TEXT / 2) / 2))
  const steps: (TextStep | ToolStep)[] = []
  const unanswered = new Map<string, ToolStep>()
  let leftOut = 0
  for await (const event of readEvents(file)) {
    if (event.type === 'tool-result') {
      const { id, status, exitCode, output } = event
      Object.assign(unanswered.get(id) ?? {}, { status, exitCode, output })
      unanswered.delete(id)
    } else if (event.type === 'tool-call') {
      const { id, name, kind, nested } = event
      const step: ToolStep = { type: 'tool', name: oneLine(name, 60), kind, text: subjectOf(event), nested }
      unanswered.set(id, step)
      steps.push(step)
    } else if (event.type !== 'turn') steps.push({ type: event.type, text: event.text, nested: event.nested })
    if (steps.length > 2 * half) leftOut += steps.splice(half, 1).length
  }

  const texts = steps.flatMap((step) => (step.type === 'tool' ? [step.text, step.output ?? ''] : step.text))
  const most = fairLength(texts, room)
  const shortened = steps.map(
    (step): Step => ({
      ...step,
      text: excerpt(step.text, most),
      ...(step.type === 'tool' && step.output && { output: bothEnds(step.output, most) }),
    }),
  )
  return leftOut > 0 ? shortened.toSpliced(half, 0, { type: 'gap', steps: leftOut }) : shortened
}

function subjectOf({ command, paths, input }: ToolCall): string {
  return command ?? (paths?.length ? paths.join(', ') : JSON.stringify(input))
}

/** The length to cut the long texts to, so that all fit and the short ones stay whole. */
function fairLength(texts: string[], room: number): number {
  let left = room
  for (const [index, length] of texts
    .map((text) => text.length)
    .sort((a, b) => a - b)
    .entries()) {
    const share = Math.floor(left / (texts.length - index))
    if (length > share) return Math.max(SHORTEST_TEXT, Math.min(share, LONGEST_TEXT))
    left -= length
  }
  return LONGEST_TEXT
}
