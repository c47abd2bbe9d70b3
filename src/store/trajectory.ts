import { randomUUID } from 'node:crypto'
import { createWriteStream } from 'node:fs'
import { mkdir, rename, rm } from 'node:fs/promises'
import path from 'node:path'
import { pipeline } from 'node:stream/promises'
import type { AgentEvent } from '../agents/events.js'
import { stepsOf } from './trajectory-steps.js'

export interface TrajectoryInput {
  sessionId: string
  agent: { name: string; version: string | null; model: string | null }
  prompt: string
  events: AsyncIterable<AgentEvent>
  usage: Record<
    'inputTokens' | 'cachedInputTokens' | 'cacheCreationInputTokens' | 'outputTokens' | 'estimatedCostUsd',
    number | null
  >
  notes?: string
}

/** Writes a trial in the Agent Trajectory Interchange Format, v1.8, atomically and in bounded memory. */
export async function writeTrajectory(file: string, input: TrajectoryInput): Promise<void> {
  const draft = `${file}.${randomUUID()}.tmp`
  await mkdir(path.dirname(file), { recursive: true })
  try {
    await pipeline(partsOf(input), createWriteStream(draft))
    await rename(draft, file)
  } finally {
    await rm(draft, { force: true })
  }
}

async function* partsOf({ sessionId, agent, prompt, events, usage, notes }: TrajectoryInput): AsyncGenerator<string> {
  const head = {
    schema_version: 'ATIF-v1.8',
    session_id: sessionId,
    agent: { name: agent.name, version: agent.version || 'unknown', model_name: agent.model ?? undefined },
    notes,
  }
  let stepId = 1
  yield `${json(head).slice(0, -1)},\n"steps":[\n${json({ step_id: stepId, source: 'user', message: prompt })}`
  for await (const step of stepsOf(events)) yield `,\n${json({ step_id: ++stepId, source: 'agent', ...step })}`
  yield `\n],\n"final_metrics":${json({ ...metricsOf(usage), total_steps: stepId })}}\n`
}

/** The format counts cache reads and writes inside the prompt. What is unknown is left out. */
function metricsOf(usage: TrajectoryInput['usage']): object {
  const { inputTokens: input, cachedInputTokens: cached, cacheCreationInputTokens: written } = usage
  return {
    total_prompt_tokens: whole(input === null || cached === null || written === null ? null : input + cached + written),
    total_completion_tokens: whole(usage.outputTokens),
    total_cached_tokens: whole(cached),
    total_cost_usd: usage.estimatedCostUsd ?? undefined,
    extra: written === null ? undefined : { cache_creation_input_tokens: whole(written) },
  }
}

function whole(tokens: number | null): number | undefined {
  return tokens === null ? undefined : Math.round(tokens)
}

/** Output that was cut inside an emoji ends in half a surrogate pair, which strict JSON parsers refuse. */
function json(value: object): string {
  return JSON.stringify(value).replace(/\\(?:\\|(ud[89a-f]..))/g, (match, half) => (half ? '\uFFFD' : match))
}
