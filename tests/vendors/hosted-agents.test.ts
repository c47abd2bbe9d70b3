import { mkdirSync, readFileSync } from 'node:fs'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { Ledger } from '../../src/accounting/ledger.js'
import { checkAgent } from '../../src/agents/check.js'
import { resolveAgents } from '../../src/agents/resolve.js'
import { lessorOf } from '../../src/agents/service-access.js'
import { WARNING } from '../../src/hunt/brief.js'
import { Inbox } from '../../src/hunt/inbox.js'
import { HostChecks } from '../../src/run/check-hosts.js'
import { createDesk, secretsOf } from '../../src/run/desk.js'
import { releaseLeftovers } from '../../src/run/leftovers.js'
import { Cell } from '../../src/sandbox/cell.js'
import { inspectHost } from '../../src/sandbox/inspect-host.js'
import { Redactor } from '../../src/sandbox/redact.js'
import { caseFiles } from '../../src/store/run-folder.js'
import { attemptAtVendor } from '../../src/trial/hosted-attempt.js'
import { startDevin } from '../stand-ins/devin.js'
import { startMo } from '../stand-ins/mo.js'
import { leasesIn, settingsWith } from '../support/hosted-hunt.js'
import { reportOf } from '../support/tiny-hunt.js'

/** One attempt, without an app or Vitest around it. */
async function hunt(name, env, deadlineMs = 60_000) {
  const { root, config, hosting } = settingsWith(env)
  const [agent] = resolveAgents([name], config, () => {})
  const cell = await Cell.create({ scratchDir: hosting.scratchDir })
  const logs = caseFiles(root, 'case')
  mkdirSync(logs.dir, { recursive: true })
  const desk = createDesk([agent], config, new Ledger({}, () => {}))
  const facilities = {
    attemptSetting: () => ({ desk, logs, sessionId: 'case', signal: new AbortController().signal }),
    execution: { ...config.settings, hosting, secrets: secretsOf([agent], config) },
  }
  const inbox = new Inbox(cell.outside('project'), logs.findings, new Redactor([]))
  const outing = { prompt: 'Find bugs.', origins: ['https://app.example'], deadlineMs, inbox }
  const { ended, observation } = await attemptAtVendor(agent, lessorOf(agent, hosting), outing, { facilities, cell })
  await inbox.stop()
  return {
    ...{ ending: ended.kind, outcome: observation.outcome, cost: observation.tokenUsage.estimatedCostUsd },
    names: JSON.parse(readFileSync(logs.findings)).bugs.map(({ bug }) => bug.name),
    files: [...inbox.files().values()].map(({ content }) => content).join(),
    leases: leasesIn(root),
    sweep: () => releaseLeftovers(root, config, hosting),
  }
}

async function check(name, env) {
  const { root, config, hosting } = settingsWith({ BENCHMARK_SANDBOX: 'none', ...env })
  const [draft] = resolveAgents([name], config, () => {})
  const agent = await checkAgent(draft, await inspectHost(root, hosting.scratchDir, config), config, [])
  await new HostChecks(config, hosting).checkService(agent)
  return agent
}

const output = (...names) => ({ structured_output: { bugs: names.map(reportOf), areasExplored: [], limitations: [] } })

/** At each poll, the next of these changes. */
const playing =
  (...changes) =>
  (session) =>
    Object.assign(session, changes.shift())

/** As a silent vendor or a sleeping laptop would. */
function skipAnHour() {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_600_000 })
  onTestFinished(() => vi.useRealTimers())
}

describe('devin', () => {
  test('it is confined to the app, its last list of findings counts, and other people’s sessions go on', async () => {
    const devin = await startDevin(playing(output('a', 'b'), { ...output('b'), status_detail: 'finished' }))
    devin.state.sessions.push({ session_id: 'devin-theirs', status: 'running', tags: ['theirs'] })
    devin.state.profiles.push({ profile_id: 'theirs', name: 'theirs' })
    devin.fail(/GET .*sessions\/devin/, 503)
    devin.fail(/DELETE .*sessions/, 429)

    expect(await hunt('devin', devin.env)).toMatchObject({ ending: 'exited', names: ['b'], cost: null, leases: [] })
    expect(devin.bodiesOf(/POST .*profiles/)).toMatchObject([{ net_policy: { allow: [{ hostname: 'app.example' }] } }])
    expect(devin.bodiesOf(/POST .*sessions$/)).toMatchObject([{ repos: [], knowledge_ids: [], secret_ids: [] }])
    expect(devin.live()).toMatchObject([{ session_id: 'devin-theirs' }])
    expect(devin.state.profiles).toMatchObject([{ name: 'theirs' }])
  })

  test('the time limit is a normal ending', async () => {
    const devin = await startDevin(playing(output('a')))
    expect(await hunt('devin', devin.env, 50)).toMatchObject({ ending: 'timed-out', names: ['a'], leases: [] })
    expect(devin.live()).toEqual([])
  })

  test.for([
    [['a'], false],
    [['a', 'late'], true],
  ])('findings that are read long after the limit count only if none is new: %j', async ([names, isOutage]) => {
    const steps = [output('a'), { ...output(...names), status_detail: 'finished' }]
    const devin = await startDevin((session) => {
      if (steps.length === 1) skipAnHour()
      Object.assign(session, steps.shift())
    })
    expect((await hunt('devin', devin.env)).outcome.kind === 'outage').toBe(isOutage)
  })

  test('a finished hunt stands when nothing more can be read, and its session is ended all the same', async () => {
    const devin = await startDevin((session) => {
      Object.assign(session, { ...output('a'), status_detail: 'finished' })
      devin.fail(/GET .*sessions/, 403, { times: 99 })
    })
    const { names, outcome } = await hunt('devin', devin.env)
    expect([names, outcome.kind === 'outage', devin.live()]).toEqual([['a'], false, []])
  })

  test('a profile that cannot be deleted is named, and one that allows MCP servers is not used', async () => {
    const devin = await startDevin()
    const body = { profile_id: 'p', name: 'p', enforcement_level: 'mandatory', mcp_config: null }
    devin.fail(/POST .*profiles/, 200, {
      afterDoing: true,
      body: { ...body, net_policy: { allow: [{ hostname: 'app.example' }] } },
    })
    devin.fail(/DELETE .*profiles/, 405, { times: 99 })
    const { outcome, sweep } = await hunt('devin', devin.env)
    expect([outcome.cause, await sweep()]).toEqual(['auth', [expect.stringContaining('405')]])
  })

  test('a poll that hangs does not hold up the warning', async () => {
    const devin = await startDevin(async (session) => {
      await vi.waitUntil(() => session.messages[0], { timeout: 20_000 })
      session.status_detail = 'finished'
    })
    expect(await hunt('devin', devin.env, 60_100)).toMatchObject({ ending: 'exited' })
  })

  test('a warning that was refused is sent again', async () => {
    const devin = await startDevin(
      (session) => session.messages[0] && Object.assign(session, { status_detail: 'finished' }),
    )
    devin.fail(/messages/, 500)
    await hunt('devin', devin.env, 60_001)
    expect(devin.state.sessions[0].messages).toEqual([WARNING])
  })

  test.for([
    [{ status: 'suspended', status_detail: 'out_of_credits' }, 'quota'],
    [{ status: 'suspended', status_detail: 'user_request' }, 'overload'],
    [{ status_detail: 'error' }, 'overload'],
    [{ status_detail: 'finished', structured_output: '{"bugs":[]}' }, 'overload'],
    [{ status_detail: 'waiting_for_approval' }, 'auth'],
    [{ security_profile: { profile_id: 'another' } }, 'auth'],
    [{ security_profile: null, status_detail: 'finished' }, 'auth'],
  ])('a session with %j is an outage', async ([change, cause]) => {
    const devin = await startDevin(playing({ ...output('a'), ...change }))
    expect(await hunt('devin', devin.env)).toMatchObject({ outcome: { kind: 'outage', cause }, leases: [] })
    expect([devin.live(), devin.state.profiles]).toEqual([[], []])
  })

  test.for([
    [429, {}, 'rate-limit'],
    [422, {}, 'overload'],
    [0, { afterDoing: true }, 'network'],
    [200, { afterDoing: true, body: { id: 1 } }, 'overload'],
  ])('a start that is answered with %i is not repeated, and leaves nothing', async ([status, more, cause]) => {
    const devin = await startDevin()
    devin.fail(/POST .*sessions$/, status, more)
    expect(await hunt('devin', devin.env)).toMatchObject({ outcome: { cause }, leases: [] })
    expect([devin.bodiesOf(/POST .*sessions$/).length, devin.live(), devin.state.profiles]).toEqual([1, [], []])
  })

  test('a vendor that never answers gives an outage, not an empty hunt, and is asked again later', async () => {
    const devin = await startDevin()
    devin.fail(/GET .*sessions/, 503, { times: 99 })
    const { outcome, sweep } = await hunt('devin', devin.env, 50)

    expect(outcome.kind).toBe('outage')
    expect(await sweep()).toEqual([expect.stringMatching(/^This may still be running: Devin session devin-0.*503/)])
    devin.recover()
    expect(await sweep()).toEqual([expect.stringMatching(/^Released/)])
    expect(devin.live()).toEqual([])
  })

  test('an organization that knows things is refused, unless cheating is allowed', async () => {
    const devin = await startDevin()
    Object.assign(devin.state, { repositories: [{}], notes: [{}, {}, {}], outpost: 'pool' })

    await expect(check('devin', devin.env)).rejects.toThrow(
      /repositories connected and has 3 knowledge notes and runs on an outpost/,
    )
    expect((await hunt('devin', devin.env)).outcome.message).toContain('cannot be isolated')
    expect(devin.state.sessions).toEqual([])
    expect(await check('devin', { ...devin.env, BENCHMARK_PREVENT_CHEATING: '0' })).toMatchObject({ isHosted: true })
  })

  test.for([
    [{ DEVIN_ORG_ID: '' }, /Set DEVIN_ORG_ID/],
    [{ DEVIN_API_KEY: 'cog_wrong_0123456789' }, /with 401.*Bearer \[redacted\]/],
    [{ DEVIN_API_KEY: 'cog_wrong_0123456789', BENCHMARK_PREVENT_CHEATING: '0' }, /with 401/],
    [{ BENCHMARK_MAX_COST_USD: '5' }, /its cost cannot be known/],
    [{ BENCHMARK_DEVIN_MAX_SUBAGENTS: '2' }, /devin cannot be held to it/],
  ])('%j stops the run', async ([env, message]) => {
    await expect(check('devin', { ...(await startDevin()).env, ...env })).rejects.toThrow(message)
  })
})

describe('mo', () => {
  test('a question is answered once, sub-agents are waited for, and its spend is its cost', async () => {
    const bugs = [reportOf('a'), { ...reportOf('withdrawn'), lifecycleStatus: 'DISMISSED' }]
    const mo = await startMo(
      playing(
        { status: 'needs_you', question: { id: 'q' } },
        {},
        { status: 'blocked', question: undefined, subagents: 3 },
        { status: 'ready', subagents: 1 },
        { subagents: 0, bugs },
      ),
    )
    mo.fail(/report/, 500)
    const result = await hunt('mo', { ...mo.env, BENCHMARK_MO_EFFORT: 'high', BENCHMARK_MO_MAX_SUBAGENTS: '4' })

    expect(result).toMatchObject({ ending: 'exited', names: ['a'], cost: 1.75, leases: [] })
    expect(result.files).not.toContain('signed.invalid')
    expect(mo.sessions).toMatchObject([
      {
        flags: ['--no-test-cases', '--effort', 'high', '--max-concurrency', '4'],
        messages: [expect.any(String)],
        isStopped: true,
      },
    ])
  })

  test('at the time limit it is stopped before its report is fetched', async () => {
    const mo = await startMo()
    expect(await hunt('mo', mo.env, 50)).toMatchObject({ ending: 'timed-out', cost: 1.75, leases: [] })
    expect(mo.requests.map(({ route }) => route).join()).toContain('POST /stop,POST /report')
  })

  test('a finished hunt stands when it cannot be stopped', async () => {
    const mo = await startMo(playing({ status: 'ready', bugs: [reportOf('a')] }))
    mo.fail(/stop/, 409, { times: 99 })
    expect(await hunt('mo', mo.env)).toMatchObject({ names: ['a'] })
  })

  test('a session that fails is an outage that has cost money', async () => {
    const mo = await startMo(playing({ status: 'failed' }))
    expect(await hunt('mo', mo.env)).toMatchObject({ outcome: { kind: 'outage' }, cost: 1.75, leases: [] })
    expect(mo.live()).toEqual([])
  })

  test('a report in another form is an outage, and a cost that cannot be read is unknown', async () => {
    const mo = await startMo(playing({ status: 'ready', bugs: [{ title: 'a' }] }))
    mo.fail(/cost/, 403)
    expect(await hunt('mo', mo.env)).toMatchObject({ outcome: { kind: 'outage' }, cost: null })
  })

  test('a start that is refused leaves nothing, and one that gives no id is reported once', async () => {
    const mo = await startMo()
    mo.fail(/start/, 402)
    expect(await hunt('mo', mo.env)).toMatchObject({ outcome: { cause: 'quota' }, leases: [] })

    mo.fail(/start/, 504, { afterDoing: true })
    const { sweep } = await hunt('mo', mo.env)
    expect([await sweep(), await sweep()]).toEqual([[expect.stringMatching(/^A Mo session may have been started/)], []])
  })

  test('another version of its client is refused, unless it is named', async () => {
    const { env } = await startMo(undefined, { version: '0.1.0' })
    await expect(check('mo', env)).rejects.toThrow(/has version 0\.1\.0, and 0\.34\.0 is needed/)
    await expect(check('mo', { ...env, BENCHMARK_MO_EFFORT: 'most' })).rejects.toThrow('takes low, medium, high, max')
    expect(await check('mo', { ...env, BENCHMARK_MO_VERSION: '0.1.0' })).toMatchObject({ version: '0.1.0' })
  })

  test('a command of the user’s with that name is an ordinary agent', async () => {
    expect((await check('mo', { BENCHMARK_MO_CMD: 'true' })).isHosted).toBeUndefined()
  })
})
