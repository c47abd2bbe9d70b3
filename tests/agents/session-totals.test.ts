import { expect, test } from 'vitest'
import { createClaudeReader } from '../../src/agents/adapters/claude-reader.js'
import { createCodexReader } from '../../src/agents/adapters/codex-reader.js'
import { readRollouts } from '../../src/agents/adapters/codex-rollouts.js'
import { temporaryFolder } from '../support/project.js'

test('a forked Codex thread does not count the history that it inherited', async () => {
  const rollout = (payload, ...inputs) =>
    [
      { type: 'session_meta', payload },
      ...inputs.map((input_tokens) => ({
        type: 'event_msg',
        payload: { type: 'token_count', info: { total_token_usage: { input_tokens, output_tokens: 0 } } },
      })),
    ]
      .map((line) => JSON.stringify(line))
      .join('\n')
  const home = temporaryFolder({
    '.codex/sessions/rollout-1.jsonl': rollout({ id: 'parent' }, 100, 110),
    '.codex/sessions/rollout-2.jsonl': rollout({ id: 'replays', forked_from_id: 'parent' }, 100, 105),
    '.codex/sessions/rollout-3.jsonl': rollout({ id: 'starts-anew', forked_from_id: 'parent' }, 120),
  })
  const rollouts = await readRollouts(home)
  expect(['parent', 'replays', 'starts-anew'].map((id) => rollouts.get(id).tokens.inputTokens)).toEqual([110, 5, 120])
})

test('the running totals of an older Claude Code are added up over its sessions', () => {
  const reader = createClaudeReader()
  for (const [session_id, inputTokens] of [
    ['a', 100],
    ['a', 500],
    ['b', 20],
  ]) {
    reader.read({ type: 'result', session_id, modelUsage: { model: { inputTokens, outputTokens: 0 } } })
  }
  expect(reader.finish().usage.inputTokens).toBe(520)
})

test.for([
  [['task_started', 'task_complete'], false],
  [['task_started', 'task_complete', 'task_started'], true],
])('after a Codex sub-agent’s %j, the count is partial: %s', async ([edges, partial]) => {
  const lines = [
    { type: 'session_meta', payload: { id: 'sub' } },
    ...edges.map((type) => ({ type: 'event_msg', payload: { type } })),
  ]
  const home = temporaryFolder({
    '.codex/sessions/rollout-1.jsonl': lines.map((line) => JSON.stringify(line)).join('\n'),
  })
  const reader = createCodexReader()
  reader.read({ type: 'thread.started', thread_id: 'main' })
  reader.read({ type: 'turn.completed', usage: { input_tokens: 10, output_tokens: 1 } })

  expect((await reader.finish({ home })).usage.partial).toBe(partial)
})
