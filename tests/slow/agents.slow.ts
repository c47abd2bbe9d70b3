import { readFileSync } from 'node:fs'
import { execa } from 'execa'
import { expect, test } from 'vitest'
import { readTree, textOf } from '../../src/workspace/tree.js'
import { needBrowser, needSandbox } from '../support/machine.js'
import { agents, checkout, createProject, temporaryFolder } from '../support/project.js'
import { startScriptedModel } from '../support/scripted-model.js'

const EVAL_ID = 'coupon-browser-tests'
const MADE_UP_KEY = 'sk-made-up-0123456789'

/** The command that the docs give, with the scripted server as its provider. */
const DOCUMENTED = /^BENCHMARK_CODEX_CMD=(.*) -$/m.exec(readFileSync(`${checkout}/docs/agents.md`, 'utf8'))[1]
const COMMAND = [
  DOCUMENTED,
  `-c 'model_provider="scripted"'`,
  `-c 'model_providers.scripted={name="scripted",base_url="{base_url}",env_key="CODEX_API_KEY",wire_api="responses"}'`,
  '-c analytics.enabled=false -c check_for_update_on_startup=false --disable plugins --disable apps -',
].join(' ')

const shell = (cmd) => ({
  type: 'function_call',
  name: 'exec_command',
  arguments: JSON.stringify({ cmd, yield_time_ms: 30_000 }),
})

function addFiles(tree) {
  const files = [...tree.keys()].map(
    (file) => `*** Add File: ${file}\n${textOf(tree, file).trimEnd().replace(/^/gm, '+')}\n`,
  )
  return { type: 'custom_tool_call', name: 'apply_patch', input: `*** Begin Patch\n${files.join('')}*** End Patch` }
}

test('the real Codex CLI, on a scripted model, writes a Playwright test, runs it in its sandbox and is graded', async (context) => {
  needSandbox(context)
  needBrowser(context)
  const solution = await readTree(`${checkout}/fixtures/tasks/${EVAL_ID}/key/reference`)
  const project = createProject()
  project.copyBundled('evals', 'fixtures')
  const model = await startScriptedModel([
    shell(`ls ${project.root}/fixtures; echo "key: $CODEX_API_KEY"`),
    addFiles(solution),
    shell('npm test'),
    { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'The coupon tests pass.' }] },
  ])

  const run = await project.runEvals({
    ...agents({ codex: COMMAND }),
    BENCHMARK_AGENTS: 'codex:gpt-5.5',
    BENCHMARK_EVAL_IDS: EVAL_ID,
    BENCHMARK_SANDBOX: 'bwrap',
    BENCHMARK_CODEX_BASE_URL: model.baseUrl,
    BENCHMARK_CODEX_ENV: 'CODEX_API_KEY',
    CODEX_API_KEY: MADE_UP_KEY,
    HOME: temporaryFolder(),
    PATH: `${checkout}/tests/agent-clis/node_modules/.bin:${process.env.PATH}`,
  })

  const trial = project.trial(EVAL_ID, 'codex:gpt-5.5')
  const transcript = project.caseFile(trial, 'transcript.log')
  expect(trial, run.all + transcript + project.caseFile(trial, 'stderr.log')).toMatchObject({
    score: 1,
    exitCode: 0,
    layer: 'deterministic-proxy',
    sandbox: 'bwrap',
    changedFiles: [...solution.keys()].sort(),
  })
  const commands = transcript
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ type, item }) => type === 'item.completed' && item.type === 'command_execution')
  expect(commands.map(({ item }) => item)).toMatchObject([
    { aggregated_output: expect.stringContaining('No such file or directory') },
    { exit_code: 0, aggregated_output: expect.stringMatching(/\d+ passed/) },
  ])
  expect(JSON.stringify(model.requests[0].input)).toContain('You are the QA engineer')
  expect((await execa('grep', ['-r', MADE_UP_KEY, project.runDir], { reject: false })).exitCode).toBe(1)
})
