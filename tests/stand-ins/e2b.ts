// E2B's API and a sandbox's daemon, written from the source of its SDK. Commands really run, with a fake docker.
import { execa } from 'execa'
import fs from 'fs-extra'
import { healthUrlOf } from '../../src/apps/health.js'
import { temporaryFolder } from '../support/project.js'
import { fakeDocker } from './docker.js'
import { startApi } from './server.js'

export const E2B_KEY = 'e2b_0123456789abcdef0123456789abcdef01234567'

/** A message of the Connect protocol. */
function frame(message, flags = 0) {
  const content = Buffer.from(JSON.stringify(message))
  const head = Buffer.from([flags, 0, 0, 0, 0])
  head.writeUInt32BE(content.length, 1)
  return Buffer.concat([head, content])
}

export async function startE2b({ templates = ['qa-bench-docker-2cpu-4gb'] } = {}) {
  const docker = fakeDocker()
  const sandboxes = []
  const errorOf = (code, message) => ({ code, message })
  const live = () => sandboxes.filter(({ isLive }) => isLive)
  const withSandbox = (id, act) => {
    const sandbox = live().find(({ info }) => info.sandboxID === id)
    return sandbox ? act(sandbox) : [404, errorOf(404, 'No such sandbox')]
  }
  const kill = (sandbox) => {
    sandbox.isLive = false
    if (sandbox.project) docker.stop(sandbox.project)
    return [204]
  }

  const api = await startApi({
    errorOf,
    isAllowed: (headers) => headers['x-api-key'] === E2B_KEY || headers['x-access-token'] === 'daemon-token',
    routes: {
      'GET /templates/aliases/(.+)': ({ id }) => (templates.includes(id) ? [200, {}] : [404, errorOf(404, 'None')]),
      'POST /v3/templates': ({ body }) => [202, { templateID: body.name, buildID: 'b' }],
      'POST /v2/templates/(.+)/builds/b': ({ id }) => [202, templates.push(id) && {}],
      'GET /templates/(.+)/builds/b/status': () => [200, { status: 'ready', logEntries: [], logs: [] }],
      'POST /v2/sandboxes': async ({ body: { templateID, timeout, metadata } }) => {
        if (!templates.includes(templateID)) return [404, errorOf(404, 'No such template')]
        if (timeout > 3600) return [400, errorOf(400, 'Timeout cannot be greater than 1 hours')]
        const { port } = await healthUrlOf('/')
        // The SDK puts "<port>-<id>." before the domain, which this turns into the user name of a loopback URL.
        const address = { domain: `x@127.0.0.1:${port}`, envdVersion: '0.6.0', envdAccessToken: 'daemon-token' }
        const info = { ...address, sandboxID: `s${sandboxes.length}`, templateID, metadata, state: 'running' }
        sandboxes.push({ info, port, isLive: true, dir: temporaryFolder(), files: [] })
        return [201, info]
      },
      // One to a page.
      'GET /v2/sandboxes': ({ query }) => {
        const wanted = [...new URLSearchParams(query.get('metadata') ?? '')]
        const all = live().filter(({ info }) => wanted.every(([key, value]) => info.metadata?.[key] === value))
        const at = Number(query.get('nextToken'))
        return [200, all.slice(at, at + 1).map(({ info }) => info), all[at + 1] && { 'x-next-token': `${at + 1}` }]
      },
      'GET /sandboxes/(.+)': ({ id }) => withSandbox(id, ({ info }) => [200, info]),
      'DELETE /sandboxes/(.+)': ({ id }) => withSandbox(id, kill),
      'POST /files': ({ headers, raw }) =>
        withSandbox(headers['e2b-sandbox-id'], async ({ dir, files }) => {
          const form = await new Response(raw, { headers: { 'content-type': headers['content-type'] } }).formData()
          for (const file of form.getAll('file')) {
            fs.outputFileSync(dir + file.name, await file.text())
            files.push(file.name)
          }
          return [200, files.map((path) => ({ path, name: path, type: 'file' }))]
        }),
      'POST /process.Process/Start': ({ headers, raw }) =>
        withSandbox(headers['e2b-sandbox-id'], async (sandbox) => {
          const { args, cwd, envs } = JSON.parse(raw.subarray(5)).process
          sandbox.project ??= /qa-bench-\w+/.exec(args.at(-1))?.[0]
          const { exitCode, stderr } = await execa('/bin/sh', ['-c', args.at(-1)], {
            ...{ cwd: sandbox.dir + cwd, reject: false, extendEnv: false },
            env: { ...envs, ...docker.env, PORT: sandbox.port },
          })
          const events = [
            { start: { pid: 1 } },
            { data: { stderr: btoa(stderr) } },
            { end: { exitCode, exited: true } },
          ]
          const stream = Buffer.concat([...events.map((event) => frame({ event })), frame({}, 2)])
          return [200, stream, { 'content-type': 'application/connect+json' }]
        }),
    },
  })
  const env = { BENCHMARK_APP_HOST: 'e2b', E2B_API_KEY: E2B_KEY, E2B_API_URL: api.url, E2B_SANDBOX_URL: api.url }
  return { ...api, env, docker, sandboxes, live, kill }
}
