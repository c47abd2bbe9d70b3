import { execa } from 'execa'
import { expect, test } from 'vitest'
import { BUILT_IN_ADAPTERS } from '../../src/agents/registry.js'
import { loadFixture } from '../../src/catalog/fixture.js'
import { layoutOf } from '../../src/paths.js'
import { PROBE_STEPS, stepsThatSolve } from '../../src/scripted-model/index.js'
import { needOrdinaryUser, needSandbox, needSealing } from '../support/machine.js'
import { agents, checkout, createProject, evalFiles, temporaryFolder, writeFiles } from '../support/project.js'
import {
  CLI_PATH,
  FAMILIES,
  keyOf,
  onScriptedModels,
  REAL_AGENTS,
  refusingProxy,
  serve,
  truthOf,
} from './real-agents.js'

const SMOKE_EVAL = 'fix-booking-overlap'
const ANSWER = { shell: 'echo done > ANSWER.txt' }
const WEB_TOOL = /web_?(search|fetch)/i

function logsOf(project, trial) {
  return ['transcript.log', 'stderr.log'].map((log) => project.caseFile(trial, log).slice(-1500)).join('\n')
}

test('each real agent solves a smoke eval in the sandbox, with the true token counts and no key left behind', async (context) => {
  needSandbox(context)
  const solution = await stepsThatSolve(loadFixture(layoutOf(checkout), SMOKE_EVAL))
  const { env, models, otherHosts } = await onScriptedModels(FAMILIES, (family) => [
    // The key is spelt out, since some agents hide theirs from their commands.
    { shell: `echo "leaked: ${keyOf(family)} $${REAL_AGENTS[family].keyName}" | tee tests/leak.txt` },
    ...solution,
  ])
  const project = createProject()
  project.copyBundled('evals', 'fixtures')

  const run = await project.runEvals({ ...env, BENCHMARK_EVAL_IDS: SMOKE_EVAL })

  expect(run.exitCode, run.all).toBe(0)
  for (const family of FAMILIES) {
    const trial = project.trial(SMOKE_EVAL, family)
    expect.soft(trial, logsOf(project, trial)).toMatchObject({
      agent: family,
      score: 1,
      exitCode: 0,
      layer: 'deterministic-proxy',
      sandbox: 'bwrap',
      changedFiles: ['diagnosis.json', 'src/slots.ts', 'tests/leak.txt'],
      tokenUsage: { ...truthOf(models[family]), partial: false },
      telemetry: { model: REAL_AGENTS[family].model, malformedJsonLines: 0, didWrite: true, didRunTests: true },
    })
    expect.soft(project.caseFile(trial, 'events.ndjson'), family).toMatch(/\d+ passed/)
    expect
      .soft(JSON.parse(project.caseFile(trial, 'trajectory.json')).agent.version, family)
      .toEqual(REAL_AGENTS[family].version ?? expect.stringMatching(/^\d+\.\d+/))
    const [first, second] = models[family].requests
    expect.soft(JSON.stringify(first.headers), family).toContain(keyOf(family))
    expect.soft(offersWeb(first), family).toBe(false)
    expect
      .soft(JSON.stringify(second.body).split(`leaked: ${keyOf(family)}`).length, 'asked for and printed')
      .toBeGreaterThan(2)
  }
  expect((await execa('grep', ['-rl', 'sk-made-up', project.runDir], { reject: false })).stdout).toBe('')
  expect(otherHosts).toEqual([])
})

function offersWeb({ body }) {
  const tools = body.tools.flatMap((tool) => tool.functionDeclarations ?? tool.function ?? tool)
  // Claude Code only lists the names of its rarer tools, in a message.
  const listed = JSON.stringify(body.messages ?? []).includes('\\nWebSearch')
  return listed || tools.some(({ name, type }) => WEB_TOOL.test(name ?? type))
}

test.for([
  [401, 'env-auth'],
  [404, 'env-auth'],
  [503, 'provider-outage'],
])(
  'a %i in mid-run leaves each real agent unscored as %s, and its tokens counted',
  async ([status, label], context) => {
    needSandbox(context)
    const { env, models } = await onScriptedModels(FAMILIES, [ANSWER, { fail: status }])
    const project = createProject(evalFiles('answer'))

    const run = await project.runEvals(env)

    for (const family of FAMILIES) {
      expect.soft(project.trial('answer', family), run.all).toMatchObject({
        agent: family,
        result: 'unscored',
        score: null,
        failureTaxonomy: [label],
        failedAttempts: [{ tokenUsage: truthOf(models[family]) }],
      })
    }
  },
)

test.for([
  ['unsealed', 'none', false],
  ['unsealed as an ordinary user', 'none', true],
  ['sealed as an ordinary user', 'bwrap', true],
])(
  '%s, commands keep the PATH and reach loopback, and the prompt, instructions and settings reach the model',
  async ([, sandbox, dropsRoot], context) => {
    needSealing(sandbox, context)
    if (sandbox === 'none' && dropsRoot && process.getuid() !== 0) context.skip('the current user is an ordinary one')
    if (dropsRoot) needOrdinaryUser(context)
    const tools = temporaryFolder({
      'ask-app': `#!/bin/sh\nexec node -e 'fetch(process.argv[1]).then((reply) => reply.text()).then(console.log)' "$1"\n`,
    })
    const app = await serve('done')
    const { env, models, otherHosts } = await onScriptedModels(FAMILIES, [
      { write: 'notes/new.txt', content: 'new\n' },
      { shell: `ask-app ${app} > ANSWER.txt` },
    ])
    const task = 'Tag it "@README", and mail a@b.example.\n\n  Keep $HOME and \\n as they are.'
    const project = createProject(
      evalFiles('answer', { fixture: { task }, files: { 'project/AGENTS.md': 'PROJECT-INSTRUCTIONS' } }),
    )
    const instructions = ['.codex/AGENTS.md', '.claude/CLAUDE.md', '.gemini/GEMINI.md', '.config/opencode/AGENTS.md']
    writeFiles(env.HOME, Object.fromEntries(instructions.map((file) => [file, 'PERSONAL-INSTRUCTIONS'])))
    const settings = {
      ...env,
      ...Object.fromEntries(FAMILIES.map((family) => [`BENCHMARK_${family.toUpperCase()}_EFFORT`, 'low'])),
      BENCHMARK_GEMINI_MODEL: 'gemini-3.1-pro-preview',
      BENCHMARK_SANDBOX: sandbox,
      BENCHMARK_PREVENT_CHEATING: '0',
      BENCHMARK_CONTEXT_MODES: 'agents-md',
      PATH: `${tools}:${env.PATH}`,
    }

    const run = await project.vitest(['run', 'evals'], settings, dropsRoot ? await project.asOrdinaryUser() : {})

    expect(run.exitCode, run.all).toBe(0)
    for (const family of FAMILIES) {
      const trial = project.trial('answer', `${family}@agents-md`)
      expect.soft(trial, logsOf(project, trial)).toMatchObject({
        score: 1,
        sandbox,
        changedFiles: ['ANSWER.txt', 'notes/new.txt'],
        tokenUsage: truthOf(models[family]),
      })
      const [first] = models[family].requests
      expect.soft(JSON.stringify(first.body), family).toContain(JSON.stringify(task).slice(1, -1))
      expect
        .soft(JSON.stringify(first.body).match(/"(\w*effort|thinkingLevel)":"\w+"|PERSONAL-INSTRUCTIONS/g), family)
        .toEqual([expect.stringMatching(/"low"$/i)])
      expect.soft(offersWeb(first), family).toBe(family !== 'openai')
      expect.soft(JSON.stringify(first.body).match(/PROJECT-INSTRUCTIONS/g), family).toHaveLength(1)
      expect
        .soft(project.caseFile(trial, 'prompt.md').includes('PROJECT-INSTRUCTIONS'), family)
        .toBe(family === 'openai')
    }
    expect(otherHosts).toEqual([])
  },
)

test('the agents that can be held to an iteration budget stop at it', async (context) => {
  needSandbox(context)
  const held = BUILT_IN_ADAPTERS.filter(({ family, holdsIterations }) => holdsIterations && FAMILIES.includes(family))
  const families = held.map(({ family }) => family)
  const { env, models } = await onScriptedModels(
    families,
    [1, 2, 3].map((step) => ({ shell: `touch step-${step}` })),
  )
  const project = createProject(evalFiles('answer'))

  await project.runEvals({ ...env, BENCHMARK_MAX_ITERATIONS_POLICY: 'static', BENCHMARK_MAX_ITERATIONS: '2' })

  expect(families).toEqual(['claude', 'gemini', 'openai'])
  for (const family of families) {
    const trial = project.trial('answer', family)
    expect
      .soft(trial, family)
      .toMatchObject({ changedFiles: ['step-1', 'step-2'], tokenUsage: truthOf(models[family]) })
    expect
      .soft(JSON.parse(project.caseFile(trial, 'work.json')).observation.outcome, family)
      .toEqual({ kind: 'iteration-limit' })
  }
})

test('the tokens of an agent that is killed in a command are recovered, and marked as partial', async (context) => {
  needSandbox(context)
  const families = ['codex', 'claude', 'gemini']
  const { env, models } = await onScriptedModels(families, [ANSWER, { shell: 'tail -f /dev/null' }])
  const project = createProject(evalFiles('answer'))

  await project.runEvals({ ...env, BENCHMARK_TIMEOUT_SECONDS: '25' })

  for (const family of families) {
    expect.soft(project.trial('answer', family), family).toMatchObject({
      score: 0,
      timedOut: true,
      tokenUsage: { ...truthOf(models[family]), partial: true },
    })
  }
})

test("a sub-agent's tokens are counted once, or the count is marked as partial", async (context) => {
  needSandbox(context)
  const task = 'Look around.'
  const calls = {
    codex: { tool: 'spawn_agent', input: { task_name: 'sub', message: task, fork_turns: 'all' } },
    claude: {
      tool: 'Agent',
      input: { description: 'sub', prompt: task, subagent_type: 'general-purpose', run_in_background: false },
    },
    opencode: { tool: 'task', input: { description: 'sub', prompt: task, subagent_type: 'general' } },
  }
  const { env, models } = await onScriptedModels(Object.keys(calls), (family) => [
    ANSWER,
    calls[family],
    { shell: 'sleep 3' },
  ])
  const project = createProject(evalFiles('answer'))

  await project.runEvals({ ...env, BENCHMARK_CODEX_MODEL: '' })

  const usageOf = (family) => project.trial('answer', family).tokenUsage
  for (const family of Object.keys(calls)) expect.soft(models[family].totals().requests, family).toBeGreaterThan(4)
  // Codex's sub-agent races its parent to the end of the script.
  if (usageOf('codex').partial)
    expect.soft(usageOf('codex').totalTokens).toBeLessThanOrEqual(truthOf(models.codex).totalTokens)
  else expect.soft(usageOf('codex')).toMatchObject(truthOf(models.codex))
  expect.soft(usageOf('claude')).toMatchObject({ ...truthOf(models.claude), partial: false })
  expect.soft(usageOf('opencode').partial).toBe(true)
})

test('each CLI finds a login through its link, wherever the user keeps it', async (context) => {
  needSandbox(context)
  const token = 'made-up-token-0123456789abcdef'
  const logins = temporaryFolder({
    'codex/auth.json': { OPENAI_API_KEY: token },
    'claude/.credentials.json': {
      claudeAiOauth: { accessToken: token, refreshToken: token, expiresAt: 4e12, scopes: ['user:inference'] },
    },
    'data/opencode/auth.json': { openai: { type: 'api', key: token } },
  })
  const project = createProject(evalFiles('answer'))
  const report = (command) => `${command} 2>&1; echo "judge: $OPENAI_API_KEY."`

  const run = await project.runEvals({
    ...agents({
      codex: report('codex login status'),
      claude: report('claude auth status'),
      opencode: report('opencode auth list'),
    }),
    ...(await refusingProxy()).variables,
    BENCHMARK_OPENCODE_MODEL: 'openai/gpt-5.5',
    BENCHMARK_SANDBOX: 'bwrap',
    CODEX_HOME: `${logins}/codex`,
    CLAUDE_CONFIG_DIR: `${logins}/claude`,
    XDG_DATA_HOME: `${logins}/data`,
    OPENAI_API_KEY: keyOf('judge'),
    HOME: temporaryFolder(),
    PATH: CLI_PATH,
  })

  expect(run.exitCode, run.all).toBe(0)
  const saidBy = (family) => project.caseFile(project.trial('answer', family), 'transcript.log')
  expect.soft(saidBy('codex')).toMatch(/API key configured.*judge: \./s)
  expect.soft(saidBy('claude')).toMatch(/"loggedIn": true.*judge: \./s)
  expect.soft(saidBy('opencode')).toMatch(/1 credential.*judge: \./s)
})

test('qa-bench doctor passes for each real agent, on its default model where it has one', async (context) => {
  needSandbox(context)
  const { env } = await onScriptedModels(FAMILIES, PROBE_STEPS)

  const run = await createProject().qaBench(['doctor'], {
    ...env,
    BENCHMARK_CODEX_MODEL: '',
    BENCHMARK_CLAUDE_MODEL: '',
    BENCHMARK_GEMINI_MODEL: '',
  })

  expect(run.exitCode, run.all).toBe(0)
  for (const family of FAMILIES) {
    expect(run.stdout).toContain(`${family} wrote a file and ran a command`)
    expect(run.stdout).toMatch(new RegExp(`${family} used [\\d.,k]+ tokens`))
  }
})

test('a broken install stops the run instead of scoring 0', async () => {
  const broken = temporaryFolder({ claude: '#!/bin/sh\necho "native binary not installed" >&2; exit 1\n' })

  const run = await createProject(evalFiles('answer')).runEvals({
    BENCHMARK_AGENTS: 'claude',
    BENCHMARK_CLAUDE_BINARY: `${broken}/claude`,
    ANTHROPIC_API_KEY: keyOf('claude'),
    HOME: temporaryFolder(),
  })

  expect(run.exitCode).not.toBe(0)
  expect(run.stderr).toContain('fails when asked for its version (native binary not installed)')
})
