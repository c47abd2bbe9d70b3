import { execa } from 'execa'
import { expect, onTestFinished, test } from 'vitest'
import { loadFixture } from '../../src/catalog/fixture.js'
import { layoutOf } from '../../src/paths.js'
import { startScriptedModel, stepsThatSolve } from '../../src/scripted-model/index.js'
import { readTree } from '../../src/workspace/tree.js'
import { needBrowser, needSandbox } from '../support/machine.js'
import { agents, checkout, createProject, temporaryFolder } from '../support/project.js'

const EVAL_ID = 'coupon-browser-tests'
const MADE_UP_KEY = 'sk-made-up-0123456789'

const COMMAND = [
  'codex exec --json --skip-git-repo-check {model_arg} --sandbox workspace-write',
  `-c sandbox_workspace_write.network_access=true -c allow_login_shell=false -c 'web_search="disabled"'`,
  `-c 'model_provider="scripted"'`,
  `-c 'model_providers.scripted={name="scripted",base_url="{base_url}",env_key="CODEX_API_KEY",wire_api="responses"}'`,
  '-c analytics.enabled=false -c check_for_update_on_startup=false --disable plugins --disable apps -',
].join(' ')

test('the real Codex CLI, as a custom command on a scripted model, writes a Playwright test, runs it in its sandbox and is graded', async (context) => {
  needSandbox(context)
  needBrowser(context)
  const fixture = loadFixture(layoutOf(checkout), EVAL_ID)
  const solution = await readTree(`${fixture.keyDir}/reference`)
  const project = createProject()
  project.copyBundled('evals', 'fixtures')
  const model = await startScriptedModel({
    steps: [{ shell: `ls ${project.root}/fixtures; echo "key: $CODEX_API_KEY"` }, ...(await stepsThatSolve(fixture))],
  })
  onTestFinished(model.close)

  const run = await project.runEvals({
    ...agents({ 'my-codex': COMMAND }),
    BENCHMARK_AGENTS: 'my-codex:gpt-5.5',
    BENCHMARK_EVAL_IDS: EVAL_ID,
    BENCHMARK_SANDBOX: 'bwrap',
    BENCHMARK_MY_CODEX_BASE_URL: model.baseUrl,
    BENCHMARK_MY_CODEX_ENV: 'CODEX_API_KEY',
    CODEX_API_KEY: MADE_UP_KEY,
    HOME: temporaryFolder(),
    PATH: `${checkout}/tests/agent-clis/node_modules/.bin:${process.env.PATH}`,
  })

  const trial = project.trial(EVAL_ID, 'my-codex:gpt-5.5')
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
  expect(JSON.stringify(model.requests[0].body.input)).toContain('You are the QA engineer')
  expect((await execa('grep', ['-r', MADE_UP_KEY, project.runDir], { reject: false })).exitCode).toBe(1)
})
