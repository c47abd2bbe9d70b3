import type { AgentEvent } from '../agents/events.js'

/** An agent step of ATIF, without its number. */
export interface Step {
  message: string
  reasoning_content?: string
  tool_calls?: { tool_call_id: string; function_name: string; arguments: object; extra: object }[]
  observation?: { results: { source_call_id?: string; content?: string; extra: object }[] }
  extra?: { subagent: true }
}

interface Draft {
  step: Step
  /** The calls without a result: the agent's id for each, and ours. */
  waiting: Map<string, string>
  size: number
}

/** The main agent, or its sub-agents, which the events do not tell apart. */
interface Speaker {
  nested: boolean
  showsTurns: boolean
  draft?: Draft
}

// A result must be in its call's step, so a step waits for its results, until this much has piled up behind it.
const MAX_HELD_CHARS = 8_000_000
const MAX_HELD_STEPS = 1000
/** Where no turns are shown, only results without a call could join a step that has its own. Past this, they begin another. */
const LONGEST_STEP_CHARS = 100_000

/** Groups events into one step per reply of the model. */
export async function* stepsOf(events: AsyncIterable<AgentEvent>): AsyncGenerator<Step> {
  const steps = new StepQueue()
  for await (const event of events) {
    steps.add(event)
    yield* steps.takeSettled()
  }
  yield* steps.rest()
}

class StepQueue {
  private readonly held: Draft[] = []
  private readonly main: Speaker = { nested: false, showsTurns: false }
  private readonly subagents: Speaker = { nested: true, showsTurns: false }
  private heldChars = 0
  private calls = 0

  add(event: AgentEvent): void {
    const speaker = event.nested ? this.subagents : this.main
    if (event.type === 'turn') {
      speaker.showsTurns = true
      speaker.draft = undefined
      return
    }
    const draft = this.draftFor(event, speaker)
    const size = JSON.stringify(event).length
    draft.size += size
    this.heldChars += size
    this.record(event, draft)
  }

  *takeSettled(): Generator<Step> {
    for (let oldest = this.held[0]; oldest; oldest = this.held[0]) {
      const speaker = [this.main, this.subagents].find(({ draft }) => draft === oldest)
      const full = this.heldChars > MAX_HELD_CHARS || this.held.length > MAX_HELD_STEPS
      const mayGrow = speaker && (speaker.showsTurns || !oldest.step.observation || oldest.size <= LONGEST_STEP_CHARS)
      if (!full && (mayGrow || oldest.waiting.size > 0)) return
      if (speaker) speaker.draft = undefined
      this.held.shift()
      this.heldChars -= oldest.size
      yield oldest.step
    }
  }

  rest(): Step[] {
    return this.held.map(({ step }) => step)
  }

  private draftFor(event: AgentEvent, speaker: Speaker): Draft {
    if (event.type === 'tool-result') {
      const caller = this.held.findLast(
        ({ step, waiting }) => waiting.has(event.id) && Boolean(step.extra) === speaker.nested,
      )
      if (caller) return caller
    }
    if (speaker.draft && (speaker.showsTurns || continues(speaker.draft.step, event))) return speaker.draft
    const step: Step = speaker.nested ? { message: '', extra: { subagent: true } } : { message: '' }
    speaker.draft = { step, waiting: new Map(), size: 0 }
    this.held.push(speaker.draft)
    return speaker.draft
  }

  private record(event: AgentEvent, { step, waiting }: Draft): void {
    if (event.type === 'message') step.message = joined(step.message, event.text)
    if (event.type === 'reasoning') step.reasoning_content = joined(step.reasoning_content, event.text)
    if (event.type === 'tool-call') {
      // Agents repeat ids, and the format needs unique ones.
      const id = `call_${++this.calls}`
      const extra = { id: event.id, kind: event.kind, command: event.command, paths: event.paths }
      waiting.set(event.id, id)
      step.tool_calls ??= []
      step.tool_calls.push({ tool_call_id: id, function_name: event.name, arguments: event.input, extra })
    }
    if (event.type === 'tool-result') {
      const extra = { id: event.id, status: event.status, exit_code: event.exitCode }
      step.observation ??= { results: [] }
      step.observation.results.push({ source_call_id: waiting.get(event.id), content: event.output, extra })
      waiting.delete(event.id)
    }
  }
}

/** Where a stream shows no turns, a reply is taken to be reasoning, then a message, then calls, then their results. */
function continues(step: Step, { type }: AgentEvent): boolean {
  if (type === 'tool-result') return true
  if (step.observation) return false
  return type === 'tool-call' || (!step.tool_calls && step.message === '')
}

function joined(before: string | undefined, text: string): string {
  return before ? `${before}\n\n${text}` : text
}
