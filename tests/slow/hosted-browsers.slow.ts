import { expect, test } from 'vitest'
import { BROWSERBASE_KEY, chromiumFor, SIGNING_KEY, startBrowserbase } from '../stand-ins/browserbase.js'
import { startE2b } from '../stand-ins/e2b.js'
import { allStoredBy, composeKiosk, leasesIn, PAGE } from '../support/hosted-hunt.js'
import { needBrowser, needSandbox } from '../support/machine.js'
import { agents } from '../support/project.js'
import { startMatcher } from '../support/scripted-judge.js'
import { reportOf } from '../support/tiny-hunt.js'
import { heardBy, MCP_TOOLS, onScriptedModels, startRouter, withBrowserTools } from './real-agents.js'

const FINDING = { write: 'findings/price.json', content: JSON.stringify(reportOf('The price is added')) }

async function hostedHunt(context) {
  needSandbox(context)
  needBrowser(context)
  const [e2b, browserbase] = [await startE2b(), await startBrowserbase({ browserFor: chromiumFor })]
  const project = withBrowserTools(composeKiosk())
  const settings = {
    ...{ ...e2b.env, ...browserbase.env, ...(await startMatcher()).env },
    ...{ BENCHMARK_EVAL_IDS: 'till', BENCHMARK_TIME_LIMIT: '10m', BENCHMARK_BROWSER_PRICE_PER_HOUR: '40' },
  }
  async function run(env) {
    const { all } = await project.runEvals({ ...env, ...settings })
    expect([e2b.live(), browserbase.live(), leasesIn(project.root)], all).toEqual([[], [], []])
    expect(allStoredBy(project)).not.toMatch(new RegExp(`${BROWSERBASE_KEY}|${SIGNING_KEY}`))
    return all
  }
  return { e2b, browserbase, project, run }
}

test('Playwright MCP sees the app in a hosted browser, whose time is in the cost', async (context) => {
  const { browserbase, project, run } = await hostedHunt(context)
  const { env, models } = await onScriptedModels(['codex', 'claude'], (family) => [
    { ...MCP_TOOLS[family]('playwright', 'browser_navigate'), input: { url: '{app_url}/' } },
    { ...MCP_TOOLS[family]('playwright', 'browser_snapshot'), input: {} },
    FINDING,
  ])
  const prices = { BENCHMARK_TOKEN_PRICE_CODEX_TOTAL_PER_1M: '0' }
  const output = await run({ ...env, ...prices, BENCHMARK_BROWSER: 'playwright-mcp' })

  expect(project.trials(), output).toMatchObject([
    { score: 3 / 8, tokenUsage: { browserSeconds: 90, estimatedCostUsd: 1 } },
    { score: 3 / 8, tokenUsage: { browserSeconds: 90 } },
  ])
  for (const model of Object.values(models)) expect(heardBy(model)).toContain(PAGE)
  expect(browserbase.sessions).toMatchObject(
    Array(2).fill({ body: { browserSettings: { allowedDomains: ['127.0.0.1'] } } }),
  )
})

test('agent-browser keeps its page between commands, and each of its sessions has a hosted browser', async (context) => {
  const { project, run } = await hostedHunt(context)
  const { env, models } = await onScriptedModels(
    ['openai'],
    [
      { shell: 'agent-browser open $BASE_URL; agent-browser --session other open $BASE_URL/other' },
      { shell: 'agent-browser snapshot; echo "at $(agent-browser get url) only"; agent-browser get cdp-url' },
      FINDING,
    ],
  )
  const output = await run({ ...env, BENCHMARK_BROWSER: 'agent-browser' })

  expect(heardBy(models.openai)).toContain(PAGE)
  expect(heardBy(models.openai)).toMatch(/at http:\/\/127\.0\.0\.1:\d+\/ only/)
  expect(project.trials(), output).toMatchObject([{ score: 3 / 8, tokenUsage: { browserSeconds: 180 } }])
})

test.for(['codex', 'claude'])('a sub-agent of %s has a hosted browser of its own', async (family, context) => {
  const { browserbase, run } = await hostedHunt(context)
  const task = 'Look at your own page.'
  const look = { ...MCP_TOOLS[family]('playwright', 'browser_snapshot'), input: {} }
  const open = { ...MCP_TOOLS[family]('playwright', 'browser_navigate'), input: { url: '{app_url}/' } }
  const delegate = {
    codex: [
      { tool: 'spawn_agent', namespace: 'multi_agent_v1', input: { message: task } },
      { shell: 'for _ in $(seq 300); do [ -f looked ] || sleep 0.2; done' },
    ],
    claude: [{ tool: 'Agent', input: { description: 'Look', prompt: task, run_in_background: false } }],
  }
  const { env, models } = await onScriptedModels([family], [open, ...delegate[family], look])
  const { models: ofSubagent } = await onScriptedModels([family], [look, { shell: 'touch looked' }])
  const router = await startRouter((body) => (body.includes('Find bugs in the web app') ? models : ofSubagent)[family])
  const endpoint = { [`BENCHMARK_${family.toUpperCase()}_BASE_URL`]: router }
  const output = await run({ ...env, ...endpoint, BENCHMARK_BROWSER: 'playwright-mcp' })

  expect(heardBy(ofSubagent[family]), output).toContain('about:blank')
  expect(heardBy(models[family])).toContain(PAGE)
  expect(browserbase.sessions).toHaveLength(2)
})

test('an agent that is denied a browser is stopped, and its hunt has no score', async (context) => {
  const { browserbase, project, run } = await hostedHunt(context)
  browserbase.fail(/POST \/v1\/sessions$/, 402)
  const bot = agents({ bot: 'echo open $BASE_URL | xargs agent-browser; sleep 600' })
  const output = await run({ ...bot, BENCHMARK_BROWSER: 'agent-browser', BENCHMARK_PROVIDER_RETRIES: '0' })

  expect(project.trials(), output).toMatchObject([{ result: 'unscored', failedAttempts: [{ cause: 'quota' }] }])
})

test('a hunt whose sandbox was taken away is run again in a new one', async (context) => {
  const { e2b, project, run } = await hostedHunt(context)
  e2b.fail(/GET \/sandboxes/, 404)
  const output = await run(agents({ bot: 'true' }))

  expect(project.trials(), output).toMatchObject([{ score: 0, failedAttempts: [{ cause: 'overload' }] }])
  expect(e2b.sandboxes).toHaveLength(2)
})

test('e2b-template builds one template for each size, which doctor then finds', async (context) => {
  const { project } = await hostedHunt(context)
  const e2b = await startE2b({ templates: [] })

  expect((await project.qaBench(['doctor'], e2b.env)).all).toMatch(/warning +twenty on e2b: E2B has no template/)
  expect((await project.qaBench(['e2b-template', 'twenti'], e2b.env)).all).toContain('Did you mean "twenty"?')
  expect((await project.qaBench(['e2b-template'], e2b.env)).exitCode).toBe(0)
  expect(e2b.bodiesOf(/POST \/v3\/templates/)).toMatchObject([
    { cpuCount: 2, memoryMB: 4096 },
    { cpuCount: 4, memoryMB: 8192 },
  ])
  expect((await project.qaBench(['doctor'], e2b.env)).all).toMatch(/ok +twenty on e2b/)
})

test('prepare serves an app from its host until Ctrl-C', async (context) => {
  const { e2b, project } = await hostedHunt(context)
  const preparing = project.qaBench(['prepare', 'hunt-kiosk-till', 'work'], { ...e2b.env, BENCHMARK_TIME_LIMIT: '10m' })
  let url = ''
  for await (const line of preparing.iterable({ preserveNewlines: false })) {
    url ||= /The app is at (\S+)/.exec(line)?.[1] ?? ''
    if (!url || preparing.killed) continue
    expect(await (await fetch(url)).text()).toBe(PAGE)
    preparing.kill('SIGINT')
  }

  const { exitCode, all } = await preparing
  expect(exitCode, all).toBe(0)
  expect([url, e2b.sandboxes.length, e2b.live()]).toEqual([expect.stringMatching(/^http/), 1, []])
})
