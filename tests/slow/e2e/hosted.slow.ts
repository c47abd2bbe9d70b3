import { expect, test } from 'vitest'
import { WARNING } from '../../../src/hunt/brief.js'
import { DEVIN_KEY, startDevin } from '../../stand-ins/devin.js'
import { fakeDocker } from '../../stand-ins/docker.js'
import { E2B_KEY, startE2b } from '../../stand-ins/e2b.js'
import { MO_KEY, startMo } from '../../stand-ins/mo.js'
import { allStoredBy, composeKiosk, findingFrom, leasesIn, PAGE } from '../../support/hosted-hunt.js'
import { needBrowser } from '../../support/machine.js'
import { agents, createProject, temporaryFolder } from '../../support/project.js'
import { startMatcher } from '../../support/scripted-judge.js'

const HUNT = 'hunt-kiosk-till'

async function vendors(devinsWork = undefined, mosWork = undefined) {
  const [e2b, devin, mo, judge] = [
    await startE2b(),
    await startDevin(devinsWork),
    await startMo(mosWork),
    await startMatcher(),
  ]
  const settings = { BENCHMARK_AGENTS: 'devin,mo', BENCHMARK_EVAL_IDS: 'till', BENCHMARK_TIME_LIMIT: '30m' }
  const env = { ...e2b.env, ...devin.env, ...mo.env, ...judge.env, ...settings, TMPDIR: temporaryFolder() }
  return { e2b, devin, mo, judge, env, live: () => [e2b, devin, mo].map((vendor) => vendor.live().length) }
}

test('devin and mo each hunt in a sandbox of their own, hear the warning and are graded', async (context) => {
  needBrowser(context)
  const { e2b, devin, mo, judge, env, live } = await vendors(
    async (session) => {
      if (!session.messages.includes(WARNING)) return
      Object.assign(session, { status_detail: 'finished', structured_output: { bugs: [await findingFrom(session)] } })
    },
    async (session) => {
      if (session.messages.includes(WARNING))
        Object.assign(session, { status: 'ready', bugs: [await findingFrom(session)] })
    },
  )
  const project = createProject(composeKiosk())
  const run = await project.runEvals({ ...env, BENCHMARK_TIME_LIMIT: '61s' })

  const graded = { score: 3 / 8, hunt: { correct: 1, findings: 1, reachedLimit: false } }
  expect(project.trials(), run.all).toMatchObject([
    { ...graded, agent: 'devin', layer: 'deterministic-proxy', tokenUsage: { estimatedCostUsd: null } },
    { ...graded, agent: 'mo', tokenUsage: { estimatedCostUsd: 1.75 } },
  ])
  expect([e2b.sandboxes.length, live(), leasesIn(project.root)]).toEqual([2, [0, 0, 0], []])
  const sent = [e2b, devin, mo].flatMap(({ requests }) => requests.map(({ raw }) => raw)).join()
  expect(sent).toContain('Two teas cost')
  expect(sent).not.toMatch(/The till crashes|No currency|The stock is undefined/)
  expect(allStoredBy(project) + judge.raw.join()).not.toMatch(new RegExp(`${E2B_KEY}|${DEVIN_KEY}|${MO_KEY}`))
})

test('the next run releases what a killed one left, and Ctrl-C releases its own', async (context) => {
  needBrowser(context)
  const { devin, mo, env, live } = await vendors()
  const project = createProject(composeKiosk())
  const stopped = async (signal, runId, sessions) => {
    const running = project.vitest(['run', 'evals'], { ...env, BENCHMARK_RUN_ID: runId }, { detached: true })
    const polled = () => [
      new Set(devin.requests.map(({ route }) => route).filter((route) => /GET .*sessions\//.test(route))).size,
      new Set(mo.bodiesOf(/status/).flat()).size,
    ]
    await expect.poll(polled, { timeout: 90_000 }).toEqual([sessions, sessions])
    process.kill(-running.pid, signal)
    return running
  }

  await stopped('SIGKILL', 'killed', 1)
  expect(live()).toEqual([2, 1, 1])
  const run = await stopped('SIGINT', 'run', 2)

  expect(run.exitCode, run.all).toBe(130)
  expect(run.all.match(/Released what a trial had left behind/g)).toHaveLength(4)
  expect([live(), devin.state.profiles, leasesIn(project.root)]).toEqual([[0, 0, 0], [], []])
  expect(project.trial(HUNT, 'mo')).toMatchObject({
    failureTaxonomy: ['interrupted'],
    failedAttempts: [{ tokenUsage: { estimatedCostUsd: 1.75 } }],
  })
})

test('a hunt is blocked without a Docker engine, runs on one, and is blocked for an agent that cannot reach it', async (context) => {
  needBrowser(context)
  const [docker, devin, project] = [fakeDocker(), await startDevin(), createProject(composeKiosk())]
  const env = {
    ...{ ...agents({ bot: `node -e 'fetch(process.env.BASE_URL).then((r) => r.text()).then(console.log)'` }) },
    ...{ ...docker.env, ...devin.env, ...(await startMatcher()).env },
    ...{ BENCHMARK_AGENTS: 'bot,devin', BENCHMARK_EVAL_IDS: 'till' },
  }
  docker.fail('engine')
  await project.runEvals(env)
  expect(project.trial(HUNT, 'bot')).toMatchObject({
    result: 'blocked',
    reason: expect.stringContaining('no Docker engine'),
  })

  const run = await project.runEvals(env)
  expect(project.caseFile(project.trial(HUNT, 'bot'), 'transcript.log'), run.all).toContain(PAGE)
  expect(project.trial(HUNT, 'devin').reason).toBe(
    'devin cannot reach an app on this machine: set BENCHMARK_APP_HOST=e2b',
  )
  expect([docker.running(), devin.state.sessions]).toEqual([[], []])
})
