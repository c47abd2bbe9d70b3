import { existsSync } from 'node:fs'
import { execa } from 'execa'
import fs from 'fs-extra'
import { expect, test } from 'vitest'
import { loadApp } from '../../src/apps/app.js'
import { placementOf, withHostedApp } from '../../src/apps/hosted.js'
import { HostChecks } from '../../src/run/check-hosts.js'
import { findProgram } from '../../src/sandbox/installs.js'
import { startEngine } from '../stand-ins/docker-engine.js'
import { leasesIn, settingsWith } from '../support/hosted-hunt.js'
import { checkout, temporaryFolder } from '../support/project.js'

const accounts = [{ username: 'clerk', password: `it's "$made-up"` }]

/** Variables under which the real docker and Compose talk only to the scripted engine. */
async function realCompose({ skip }) {
  const [docker, compose] = ['docker', 'docker-compose'].map((name) => findProgram(name, process.env.PATH.split(':')))
  skip(!docker || !compose, 'docker and docker-compose are not both on the PATH')
  const [engine, dir] = [await startEngine(), temporaryFolder()]
  fs.ensureSymlinkSync(compose, `${dir}/cli-plugins/docker-compose`)
  return { engine, env: { ...engine.env, DOCKER_CONFIG: dir, HOME: dir, BENCHMARK_APP_HOST: 'docker' } }
}

const APPS = {
  gitea: { image: 'gitea/gitea:1.24.7@', order: ['web', 'administrator', 'content'] },
  metabase: { image: 'metabase/metabase:v0.58.24@', order: ['web', 'content'] },
  twenty: { image: 'twentycrm/twenty:v2.26.1@', order: ['postgres', 'web', 'content', 'worker'] },
  saleor: { image: 'nginx:', order: ['postgres', 'tables', 'shop', 'accounts', 'api', 'web'] },
}

test.for(Object.keys(APPS))(
  'the Compose file of %s is valid, and mounts only files that it has',
  async (name, context) => {
    const { env } = await realCompose(context)
    const given = {
      ADDRESS: '127.0.0.1',
      PORT: '1',
      BASE_URL: 'http://a',
      ACCOUNTS: '[]',
      MAIN_USERNAME: 'a',
      MAIN_PASSWORD: 'b',
    }
    const { stdout, stderr } = await execa('docker', ['compose', '--profile=seed', 'config', '--format=json'], {
      cwd: `${checkout}/fixtures/apps/${name}/source`,
      env: { ...env, ...given },
    })

    expect(stderr).toBe('')
    const mounts = Object.values(JSON.parse(stdout).services).flatMap(({ volumes = [] }) => volumes)
    const files = mounts.filter(({ type }) => type === 'bind').map(({ source }) => source)
    expect(files).not.toEqual([])
    expect(files.filter((file) => !existsSync(file))).toEqual([])
  },
)

test.for(Object.entries(APPS))(
  'Compose seeds and starts %s, and takes all of it down',
  async ([name, { image, order }], context) => {
    const { engine, env } = await realCompose(context)
    const { root, config, hosting } = settingsWith({ ...env, BENCHMARK_PROVIDER_RETRIES: '0' })
    const placement = placementOf(await loadApp(`${checkout}/fixtures/apps/${name}`), { method: 'labels' }, hosting)
    expect(await new HostChecks(config, hosting).lackOf(placement)).toBeUndefined()

    const run = { hosting, signal: AbortSignal.timeout(120_000) }
    const page = await withHostedApp(placement, { accounts, limitSeconds: 60 }, run, async ({ url }) =>
      (await fetch(url)).text(),
    )

    expect(page).toContain(image)
    expect(engine.started.map(({ service }) => service).filter((service) => order.includes(service))).toEqual(order)
    expect(engine.started.flatMap(({ Env }) => Env)).toContain(`ACCOUNTS=${JSON.stringify(accounts)}`)
    expect([engine.made, leasesIn(root)]).toEqual([{ containers: [], networks: [], volumes: [] }, []])
  },
)

test('the real client finds no engine where nothing listens', async (context) => {
  const { env } = await realCompose(context)
  const { config, hosting } = settingsWith({ ...env, DOCKER_HOST: `unix://${temporaryFolder()}/none.sock` })
  const placement = placementOf(await loadApp(`${checkout}/fixtures/apps/twenty`), { method: 'labels' }, hosting)
  expect(await new HostChecks(config, hosting).lackOf(placement)).toContain('there is no Docker engine')
})
