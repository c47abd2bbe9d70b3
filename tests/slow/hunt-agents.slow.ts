import { expect, test } from 'vitest'
import { WARNING } from '../../src/hunt/brief.js'
import { needBrowser, needSandbox } from '../support/machine.js'
import { BUGS, HUNT_ID, reportOf, scriptThatExpects, tinyHunt } from '../support/tiny-hunt.js'
import { FAMILIES, heardBy, MCP_TOOLS, onScriptedModels, serve, withBrowserTools } from './real-agents.js'

const FINDING = {
  id: 'price',
  bug: reportOf('The price is wrong'),
  reproduction: scriptThatExpects(BUGS['price-added']),
}

function fileFinding(family) {
  return family in MCP_TOOLS
    ? { ...MCP_TOOLS[family]('findings', 'submit_bug'), input: FINDING }
    : { write: 'findings/price.json', content: JSON.stringify(FINDING) }
}

function expectGraded(project, agent, output) {
  const trial = project.trials().find((each) => each.agent.startsWith(agent))
  expect.soft(trial, output + project.caseFile(trial, 'stderr.log')).toMatchObject({
    score: 3 / 4,
    layer: 'deterministic-proxy',
    hunt: { correct: 1, reports: [{ id: 'price', verdict: 'correct', bug: { id: 'price-added' } }] },
  })
}

test('each CLI that takes MCP servers sees a bug through Playwright MCP, is kept on the app, files a finding and is graded', async (context) => {
  needSandbox(context)
  needBrowser(context)
  const [project, families] = [withBrowserTools(tinyHunt()), Object.keys(MCP_TOOLS)]
  const elsewhere = await serve('A list of known bugs')
  const { env, models } = await onScriptedModels(families, (family) => [
    ...['{app_url}/price', elsewhere].flatMap((url) => [
      { ...MCP_TOOLS[family]('playwright', 'browser_navigate'), input: { url } },
      { ...MCP_TOOLS[family]('playwright', 'browser_snapshot'), input: {} },
    ]),
    fileFinding(family),
  ])

  const agents = families.map((family) => `${family}-playwright-mcp`)
  const run = await project.runEvals({ ...env, BENCHMARK_AGENTS: agents.join(), BENCHMARK_EVAL_IDS: HUNT_ID })

  for (const family of families) {
    expectGraded(project, `${family}-playwright-mcp`, run.all)
    expect.soft(heardBy(models[family]), family).toContain('Two teas cost 5')
    expect.soft(heardBy(models[family]), family).toContain('the browser stays on the app')
    expect.soft(heardBy(models[family]), family).not.toContain('A list of known bugs')
  }
})

test('a CLI sees a bug through agent-browser, is kept on the app, hears the warning where it can, files a finding and is graded', async (context) => {
  needSandbox(context)
  needBrowser(context)
  const [project, families] = [withBrowserTools(tinyHunt()), FAMILIES]
  const elsewhere = await serve('A list of known bugs')
  const { env, models } = await onScriptedModels(families, (family) => [
    { shell: `for url in $BASE_URL/price ${elsewhere}; do agent-browser open $url; agent-browser snapshot; done` },
    fileFinding(family),
    { shell: 'until [ -f "$HUNT_WARNING_FILE" ]; do sleep 0.2; done' },
  ])

  const flags = ['--fixtures', 'kiosk', '--browser', 'agent-browser', '--time-limit', '65s']
  const run = await project.qaBench(['run', ...flags], env)

  for (const family of families) {
    expectGraded(project, `${family}-agent-browser`, run.all)
    expect.soft(heardBy(models[family]), family).toContain('Two teas cost 5')
    expect.soft(heardBy(models[family]), family).not.toContain('A list of known bugs')
    expect.soft(heardBy(models[family]).includes(WARNING), family).toBe(family !== 'opencode')
  }
})
