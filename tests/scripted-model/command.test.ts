import { once } from 'node:events'
import OpenAI from 'openai'
import { expect, onTestFinished, test } from 'vitest'
import { scriptedModel } from '../../src/cli/scripted-model.js'
import { startScriptedModel } from '../../src/scripted-model/index.js'
import { createProject, evalFiles, temporaryFolder } from '../support/project.js'

const tools = [{ type: 'function', function: { name: 'bash', parameters: { properties: { command: {} } } } }]

test.each([
  [[], 'npx qa-bench doctor', 'sh probe.sh'],
  [['--solve', 'answer'], 'BENCHMARK_EVAL_IDS=answer npx qa-bench run', 'ANSWER.txt'],
  [['--script', 'steps.json'], 'npx qa-bench run', 'echo mine'],
])('with %j it says what to try, serves until Ctrl-C and prints the totals', async (flags, advice, firstCommand) => {
  const project = createProject({ ...evalFiles('answer'), 'steps.json': [{ shell: 'echo mine' }] })
  const server = project.qaBench(['scripted-model', ...flags])
  onTestFinished(() => server.kill())
  const printed = String(await Promise.race([once(server.stdout, 'data'), server.then(({ all }) => all)]))
  expect(printed).toContain(advice)

  const client = new OpenAI({ baseURL: /BENCHMARK_OPENAI_BASE_URL=(\S+)/.exec(printed)[1], apiKey: 'made-up' })
  const { choices, usage } = await client.chat.completions.create({ model: 'm', messages: [], tools })
  expect(choices[0].message.tool_calls[0].function.arguments).toContain(firstCommand)

  server.kill('SIGINT')
  const { exitCode, stdout } = await server
  const cached = usage.prompt_tokens_details.cached_tokens
  expect(stdout).toMatch(
    new RegExp(`with tools +1 +${usage.prompt_tokens - cached} +${cached} +0 +${usage.completion_tokens} `),
  )
  expect(exitCode).toBe(0)
})

test.each([
  [{ script: 'absent.json' }, 'absent.json is missing'],
  [{ script: 'no-content.json' }, 'no-content.json: "1.content" is missing'],
  [{ script: 'status.json' }, 'status.json: "0.fail" is 200'],
  [{ script: 'unknown.json' }, 'unknown.json: "0": a step needs one of shell, write, read, say, tool, fail'],
  [{ script: 'extra.json' }, 'extra.json: "0": Unrecognized key: "time"'],
  [{ solve: 'answr' }, 'Did you mean "answer"?'],
  [{ solve: 'answer', script: 'status.json' }, 'not both'],
  [{ port: '70000' }, '--port is "70000"'],
])('refuses %j', async (flags, message) => {
  const root = temporaryFolder({
    ...evalFiles('answer'),
    'no-content.json': [{ say: 'Hi.' }, { write: 'a' }],
    'status.json': [{ fail: 200 }],
    'unknown.json': [{ run: 'ls' }],
    'extra.json': [{ fail: 429, time: 1 }],
  })
  await expect(scriptedModel(root, flags)).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(message),
  })
})

test('says that a port is taken', async () => {
  const other = await startScriptedModel({ steps: [{ say: 'Hi.' }] })
  onTestFinished(other.close)
  const { port } = new URL(other.baseUrl)
  await expect(scriptedModel(temporaryFolder(), { port })).rejects.toThrow(`Port ${port} is in use`)
})
