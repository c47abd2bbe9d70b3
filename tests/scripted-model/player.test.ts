import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { createPlayer } from '../../src/scripted-model/player.js'
import { temporaryFolder } from '../support/project.js'

const tool = (name, ...fields) => ({
  name,
  parameters: { required: fields, properties: Object.fromEntries(fields.map((field) => [field, { type: 'string' }])) },
})
const conversation = (tools, results = [], userTexts = ['Do the task.']) => ({ tools, results, userTexts })

/** Plays a script to its end. `respond` gives each call's result. */
function callsOf(steps, tools, respond = (_call, _index) => 'ok') {
  const play = createPlayer(steps)
  const calls = []
  const results = []
  for (let move = play(conversation(tools)); move.call; move = play(conversation(tools, results))) {
    results.push(respond(move.call, calls.length))
    calls.push([move.call.name, move.call.input])
  }
  return calls
}

const STEPS = [{ shell: 'ls' }, { read: 'a.txt' }, { write: 'b.txt', content: 'one\n\ntwo\n' }]
const PATCH = '*** Begin Patch\n*** Add File: b.txt\n+one\n+\n+two\n*** End Patch'
const CODEX = [tool('exec_command', 'cmd'), tool('write_stdin', 'session_id'), { name: 'apply_patch' }]
const CODE_MODE = [{ name: 'exec', namespace: 'functions' }, tool('wait', 'cell_id')]
const CLAUDE = [
  tool('Agent', 'prompt'),
  tool('TodoWrite', 'todos'),
  tool('Bash', 'command'),
  tool('Read', 'file_path'),
  tool('Write', 'file_path', 'content'),
]

test.each([
  [
    'Codex',
    CODEX,
    [
      ['exec_command', { cmd: 'ls' }],
      ['exec_command', { cmd: "cat -- 'a.txt'" }],
      ['apply_patch', PATCH],
    ],
  ],
  [
    'Claude Code',
    CLAUDE,
    [
      ['Bash', { command: 'ls' }],
      ['Read', { file_path: 'a.txt' }],
      ['Write', { file_path: 'b.txt', content: 'one\n\ntwo\n' }],
    ],
  ],
  [
    'OpenCode with a GPT model',
    [tool('bash', 'command', 'description'), tool('read', 'filePath'), tool('apply_patch', 'patchText')],
    [
      ['bash', { command: 'ls', description: 'scripted' }],
      ['read', { filePath: 'a.txt' }],
      ['apply_patch', { patchText: PATCH }],
    ],
  ],
  [
    'an unknown agent',
    [
      {
        name: 'run_terminal',
        parameters: { required: ['risk'], properties: { cmd: { type: 'array' }, risk: { enum: ['low'] } } },
      },
      tool('view_file', 'path'),
      tool('write_to_file', 'filename', 'text'),
    ],
    [
      ['run_terminal', { cmd: ['sh', '-c', 'ls'], risk: 'low' }],
      ['view_file', { path: 'a.txt' }],
      ['write_to_file', { filename: 'b.txt', text: 'one\n\ntwo\n' }],
    ],
  ],
])('maps steps onto the tools of %s', (_, tools, expected) => {
  expect(callsOf(STEPS, tools)).toEqual(expected)
})

test("code mode's JavaScript calls the same tools, and waits for a slow command", async () => {
  const made = []
  const tools = {
    exec_command: async (input) => made.push(input) && { session_id: input.cmd === 'ls' ? 7 : undefined },
    write_stdin: async (input) => made.push(input) && {},
    apply_patch: async (input) => made.push(input),
  }
  const AsyncFunction = (async () => {}).constructor
  for (const [, script] of callsOf(STEPS, CODE_MODE)) await AsyncFunction('tools', 'text', script)(tools, () => {})
  expect(made).toEqual([{ cmd: 'ls' }, { session_id: 7 }, { cmd: "cat -- 'a.txt'" }, PATCH])
})

test.each([
  [CODEX, 'Wall time: 10 seconds\nProcess running with session ID 12\nOutput:\n', 'exec_command', 'write_stdin'],
  [CODE_MODE, 'Script running with cell ID 1\nOutput:\n', 'exec', 'wait'],
])(
  'waits while Codex says that a command still runs, and not when the command says so',
  (tools, running, run, wait) => {
    const results = [running, running, `Exited\nOutput:\n${running}`]
    const calls = callsOf([{ shell: 'slow' }, { shell: 'next' }], tools, (_, index) => results[index] ?? '')
    expect(calls.map(([name]) => name)).toEqual([run, wait, wait, run])
  },
)

test('reads a file and writes again, once, when the agent refuses to overwrite it unread', () => {
  const calls = callsOf([{ write: 'a', content: '' }, { shell: 'ls' }], CLAUDE, () => 'File has not been read yet.')
  expect(calls.map(([name]) => name)).toEqual(['Write', 'Read', 'Write', 'Bash'])
})

test('a shell alone writes any text exactly, over what was there', () => {
  const cwd = temporaryFolder()
  const text = fc.array(fc.constantFrom(...'a\'"\\$`%\n\r -;*é😀', '$(x)', '%s')).map((parts) => parts.join(''))
  const file = fc.constantFrom('a', '-n', "-d/it's $(x).txt", 'b c/d/*')
  const property = fc.property(file, text, (write, content) => {
    callsOf([{ write, content }], [tool('bash', 'command')], ({ input }) =>
      String(execFileSync('sh', ['-c', input.command], { cwd })),
    )
    expect(readFileSync(path.join(cwd, write), 'utf8')).toBe(content)
  })
  fc.assert(property, { seed: 1, numRuns: 40, examples: [['long', "'😀".repeat(70_000)]] })
})

test.each(['no newline', 'crlf\r\n', ''])('does not use a patch for %j, which it would change', (content) => {
  expect(callsOf([{ write: 'a', content }], CODEX).map(([name]) => name)).toEqual(['exec_command'])
})

test('says a text with the next call, or as the answer', () => {
  const play = createPlayer([{ say: 'First.' }, { shell: 'a' }, { shell: 'b' }, { say: 'Last.' }])
  const texts = [[], [''], ['', ''], ['', '', '']].map((results) => play(conversation(CLAUDE, results)).text)
  expect(texts).toEqual(['First.', undefined, 'Last.', 'Last.'])
})

test('stops and says why when no tool fits', () => {
  expect(createPlayer([{ say: 'Hi.' }, { shell: 'ls' }])(conversation([tool('read_file', 'path')]))).toEqual({
    kind: 'main',
    text: 'The script stops at step 2: none of these tools can do it: read_file.',
  })
})

test('a sub-agent answers at once instead of starting another', () => {
  const play = createPlayer([{ tool: 'Agent', input: { prompt: 'Look around.' } }])
  expect(play(conversation(CLAUDE)).call).toEqual({ name: 'Agent', input: { prompt: 'Look around.' } })
  expect(play(conversation(CLAUDE, [], ['Look around.']))).toEqual({ kind: 'main', text: 'Done.' })
})

test('a failure comes at its place in the script, as often as it says', () => {
  const play = createPlayer([{ shell: 'a' }, { fail: 429, times: 2 }, { shell: 'b' }, { fail: 500 }])
  const statuses = [0, 1, 0, 1, 1, 2, 2, 2].map(
    (done) => play(conversation(CLAUDE, Array(done).fill(''))).failure?.status,
  )
  expect(statuses).toEqual([undefined, 429, undefined, 429, undefined, 500, 500, 500])
})
