import { statSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { loadApp } from '../../src/apps/app.js'
import { isPublic, placementOf, withHostedApp } from '../../src/apps/hosted.js'
import { AppStartError } from '../../src/apps/start.js'
import { HostChecks } from '../../src/run/check-hosts.js'
import { releaseLeftovers } from '../../src/run/leftovers.js'
import { fakeDocker } from '../stand-ins/docker.js'
import { E2B_KEY, startE2b } from '../stand-ins/e2b.js'
import { composeKiosk, leasesIn, PAGE, settingsWith } from '../support/hosted-hunt.js'
import { checkout, temporaryFolder } from '../support/project.js'

async function kioskWith(env) {
  const { root, config, hosting } = settingsWith(env, composeKiosk())
  const build = { ...(await loadApp(`${root}/fixtures/apps/kiosk`)), variables: { CURRENCY: 'EUR' } }
  const placement = placementOf(build, { method: 'labels' }, hosting)
  const accounts = [{ username: 'clerk', password: `it's "$made-up"` }]
  const { signal } = new AbortController()
  return {
    visit: (use = async ({ url }) => (await fetch(url)).text(), limitSeconds = 1800) =>
      withHostedApp(placement, { accounts, limitSeconds }, { hosting, signal }, use),
    lack: () => new HostChecks(config, hosting).lackOf(placement),
    sweep: () => releaseLeftovers(root, config, hosting),
    leases: () => leasesIn(root),
  }
}

describe('Docker', () => {
  test('a start that fails halfway is taken down, and the next is a fresh project', async () => {
    const docker = fakeDocker()
    docker.fail('up')
    const kiosk = await kioskWith(docker.env)

    expect(await kiosk.visit()).toBe(PAGE)
    expect(docker.calls()).toEqual(['run', 'up', 'down', 'run', 'up', 'down'])
    expect([docker.running(), kiosk.leases()]).toEqual([[], []])
  })

  test('a project that cannot be taken down costs no result, and is released later', async () => {
    const docker = fakeDocker()
    docker.fail('down', 4)
    const kiosk = await kioskWith(docker.env)

    expect(await kiosk.visit()).toBe(PAGE)
    expect(docker.running()).toHaveLength(1)
    expect(await kiosk.sweep()).toEqual([expect.stringMatching(/^Released .*Compose project qa-bench-/)])
    expect([docker.running(), kiosk.leases()]).toEqual([[], []])
  })

  test('an engine that has stopped is an outage', async () => {
    const docker = fakeDocker()
    await (await kioskWith(docker.env)).visit(async (app) => {
      docker.fail('engine')
      expect([await app.findOutage(), await app.findOutage()]).toMatchObject([{ cause: 'overload' }, undefined])
    })
  })

  test('what is missing is named', async () => {
    const docker = fakeDocker()
    const lack = async (env = docker.env) => (await kioskWith(env)).lack()

    expect(await lack({ ...docker.env, PATH: temporaryFolder() })).toContain('"docker" is not on the PATH')
    docker.fail('engine')
    expect(await lack()).toMatch(/no Docker engine \(Error response from daemon/)
    docker.fail('version')
    expect(await lack()).toContain('no "compose" command')
  })
})

describe('E2B', () => {
  test('a sandbox gets the app’s source with its modes, and nothing else', async () => {
    const e2b = await startE2b()
    const kiosk = await kioskWith(e2b.env)

    expect(await kiosk.visit()).toBe(PAGE)
    const [{ files, dir }] = e2b.sandboxes
    expect(files).toEqual(['compose.yaml', 'seed.mjs', 'server.mjs'].map((name) => `/srv/app/${name}`))
    expect(files.map((file) => statSync(dir + file).mode & 0o100)).toEqual([0, 0o100, 0])
    expect([e2b.live(), kiosk.leases()]).toEqual([[], []])
  })

  test('a busy API, lost replies and a failed upload leave no sandbox behind', async () => {
    const e2b = await startE2b()
    e2b.fail(/POST \/v2\/sandboxes/, 429)
    e2b.fail(/POST \/v2\/sandboxes/, 502, { afterDoing: true, times: 2, headers: { 'retry-after': '0' } })
    e2b.fail(/POST \/files/, 500)
    e2b.fail(/DELETE/, 500)
    const kiosk = await kioskWith(e2b.env)

    expect(await kiosk.visit()).toBe(PAGE)
    expect(e2b.sandboxes).toHaveLength(4)
    expect([e2b.live(), kiosk.leases()]).toEqual([[], []])
  })

  test('a hunt that is longer than the plan allows is refused once', async () => {
    const e2b = await startE2b()
    const visit = (await kioskWith(e2b.env)).visit(undefined, 3600)

    await expect(visit).rejects.toThrow(AppStartError)
    await expect(visit).rejects.toThrow('Timeout cannot be greater than 1 hours')
    expect(e2b.bodiesOf(/POST/)).toHaveLength(1)
  })

  test('a seed that fails is named with its words', async () => {
    const e2b = await startE2b()
    e2b.docker.fail('run')
    const kiosk = await kioskWith({ ...e2b.env, BENCHMARK_PROVIDER_RETRIES: '0' })

    await expect(kiosk.visit()).rejects.toThrow(/its service "seed" failed: .*scripted failure of run/)
    expect(e2b.live()).toEqual([])
  })

  test('a sandbox that has gone is an outage, and a silent API alone is not', async () => {
    const e2b = await startE2b()
    await (await kioskWith(e2b.env)).visit(async (app) => {
      e2b.fail(/GET \/sandboxes/, 500, { times: 4 })
      expect(await app.findOutage()).toBeUndefined()
      e2b.kill(e2b.sandboxes[0])
      expect(await app.findOutage()).toMatchObject({ cause: 'overload' })
      e2b.fail(/GET \/sandboxes/, 500, { times: 4 })
      expect(await app.findOutage()).toMatchObject({ cause: 'overload' })
    })
  })

  test('a missing template blocks, and a wrong key stops the run without being shown', async () => {
    const e2b = await startE2b({ templates: [] })
    const lack = async (key) => (await kioskWith({ ...e2b.env, E2B_API_KEY: key })).lack()

    expect(await lack(E2B_KEY)).toContain('no template qa-bench-docker-2cpu-4gb: run "npx qa-bench e2b-template"')
    await expect(lack('')).rejects.toThrow('needs a key in E2B_API_KEY')
    await expect(lack('e2b_wrong_0123456789')).rejects.toThrow(/cannot be used: E2B: Unauthorized.*\[redacted\]/)
  })
})

test('an app with a command of its own stays a process until a host is named, and always where bugs are seeded', async () => {
  const [gitea, twenty] = await Promise.all(
    ['gitea', 'twenty'].map((name) => loadApp(`${checkout}/fixtures/apps/${name}`)),
  )
  const hostOf = (app, appHost, method = 'labels') => placementOf(app, { method }, { appHost })?.host.name

  expect(['local', 'docker', 'e2b'].map((host) => hostOf(gitea, host))).toEqual([undefined, 'docker', 'e2b'])
  expect(hostOf(twenty, 'local')).toBe('docker')
  expect(hostOf(gitea, 'e2b', 'replay')).toBeUndefined()
})

test('only a public address can be reached from a vendor', () => {
  const hosts = [
    'localhost:3000',
    '127.0.0.1',
    '[::1]',
    '192.168.1.4',
    '172.20.0.2',
    'shop.local',
    'staging.example.com',
  ]
  expect(hosts.filter((host) => isPublic({ health: `http://${host}/up` }))).toEqual(['staging.example.com'])
  expect(isPublic({ health: '/up' })).toBe(false)
})

test.for([
  [{ compose: {} }, /app\.json has "compose", but there is no source\/compose\.yaml/],
  [{ compose: {}, health: 'http://127.0.0.1:3000/' }, /app\.json.*"health" must be a path/],
  [{ compose: { seeds: ['--privileged'] } }, /app\.json.*must be the name of a service/],
])('the bad app %j is named', async ([content, message]) => {
  await expect(loadApp(temporaryFolder({ 'app.json': content }))).rejects.toThrow(message)
})
