import type { AgentEvent, ToolCall, ToolKind } from '../agents/events.js'
import { COMMAND_NOT_FOUND } from '../sandbox/shell-commands.js'
import { readEvents } from '../store/events.js'
import type { Telemetry } from '../store/observation-schema.js'
import { type CommandCategory, shellSteps } from './shell-steps.js'

/** One thing that an agent did: a tool call, or one program in a shell command. */
export interface Action {
  category: CommandCategory | Exclude<ToolKind, 'shell'>
  /** Paths or arguments. */
  operands: string[]
  viaShell: boolean
  /** It was refused, or could not be carried out. A test run that failed was still carried out. */
  failed: boolean
}

/** Far above any iteration budget. Past it, calls are still counted. */
const MOST_CALLS = 20_000
const MOST_TOOL_NAMES = 500
const LONGEST_ANSWER = 20_000

/** Sums up an agent's events as they come. */
export class Activity {
  eventCount = 0
  finalAnswer: string | null = null
  readonly actions: Action[] = []

  private turns = 0
  private denials = 0
  private firstShellCommand: string | null = null
  private readonly toolCounts = new Map<string, number>()
  private readonly awaitingResult = new Map<string, Action[]>()

  add(event: AgentEvent): void {
    this.eventCount++
    if (event.type === 'turn' && !event.nested) this.turns++
    if (event.type === 'message' && !event.nested) this.finalAnswer = event.text.slice(0, LONGEST_ANSWER)
    if (event.type === 'tool-call') this.addCall(event)
    if (event.type !== 'tool-result') return

    if (event.status === 'denied') this.denials++
    const actions = this.awaitingResult.get(event.id) ?? []
    this.awaitingResult.delete(event.id)
    for (const action of actions) {
      const wasNotFound = event.exitCode === COMMAND_NOT_FOUND && action === actions.at(-1)
      action.failed = event.status === 'denied' || (action.viaShell ? wasNotFound : event.status === 'error')
    }
  }

  did(category: Action['category']): boolean {
    return this.actions.some((action) => action.category === category && !action.failed)
  }

  telemetry(model: string | null, malformedJsonLines: number): Telemetry {
    const known = <Value>(value: Value): Value | null => (this.eventCount > 0 ? value : null)
    const categories = new Map<string, number>()
    for (const { category } of this.actions.filter(({ viaShell }) => viaShell)) increment(categories, category)
    return {
      model,
      eventCount: this.eventCount,
      malformedJsonLines,
      turns: this.turns || null,
      toolCounts: known(Object.fromEntries(this.toolCounts)),
      commandCategories: known(Object.fromEntries(categories)),
      firstTool: [...this.toolCounts.keys()][0] ?? null,
      firstShellCommand: this.firstShellCommand,
      deniedPolicyCount: known(this.denials),
      didWrite: known(this.did('write')),
      didRunTests: known(this.did('test')),
      didUseBrowser: known(this.did('browser')),
      // With nobody there to answer, a CLI refuses the question, but it was still asked.
      didAskUser: known(this.actions.some(({ category }) => category === 'ask')),
    }
  }

  private addCall({ id, name, kind, command = '', paths = [] }: ToolCall): void {
    const shortName = name.slice(0, 200)
    if (this.toolCounts.has(shortName) || this.toolCounts.size < MOST_TOOL_NAMES) increment(this.toolCounts, shortName)
    if (kind === 'shell') this.firstShellCommand ??= command.slice(0, 500)
    if (this.actions.length >= MOST_CALLS) return
    const steps = kind === 'shell' ? shellSteps(command) : [{ category: kind, operands: paths.slice(0, 100) }]
    const actions = steps
      .slice(0, 100)
      .map(({ category, operands }) => ({ category, operands, viaShell: kind === 'shell', failed: false }))
    this.actions.push(...actions)
    if (actions.length > 0) this.awaitingResult.set(id, actions)
  }
}

/** What a stored trial's agent did, or undefined if it gave no events. */
export async function readActions(eventsFile: string): Promise<Action[] | undefined> {
  const activity = new Activity()
  for await (const event of readEvents(eventsFile)) activity.add(event)
  return activity.eventCount > 0 ? activity.actions : undefined
}

function increment(counts: Map<string, number>, key: string): void {
  counts.set(key, (counts.get(key) ?? 0) + 1)
}
