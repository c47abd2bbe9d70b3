import path from 'node:path'
import { oneLine } from '../../text.js'
import { patiently, VendorError } from '../../vendors/failures.js'
import { type ClientResult, runClient } from '../../vendors/run-client.js'
import type { Access } from '../../vendors/vendor.js'
import { writeTree } from '../../workspace/tree.js'
import { healthUrlOf } from '../health.js'
import type { AppHost } from './app-host.js'

/** The Docker engine of this machine. Each trial has a Compose project of its own, named by its tag. */
export const docker: AppHost = {
  name: 'docker',
  noun: 'Compose project',
  variables: /^DOCKER_/,
  isPublic: false,

  async findLack(_size, access) {
    const [compose, engine] = await Promise.all([
      runClient('docker', ['compose', 'version'], access, { limitSeconds: 30 }),
      askEngine(access),
    ])
    const advice = 'or set BENCHMARK_APP_HOST=e2b'
    if (engine.kind === 'failed') {
      const why = engine.problem === 'ENOENT' ? '"docker" is not on the PATH' : oneLine(engine.problem, 200)
      return `there is no Docker engine (${why}): start one, ${advice}`
    }
    return compose.kind === 'failed' ? `Docker has no "compose" command: install that plugin, ${advice}` : undefined
  },

  async open({ files, scratchDir }, { tag }, access) {
    const cwd = path.join(scratchDir, tag)
    await writeTree(cwd, files)
    const { origin, hostname, port } = await healthUrlOf('/')
    return {
      ...{ url: origin, address: hostname, port: Number(port) },
      compose: (args, variables, signal) =>
        runClient('docker', ['compose', ...args], access, { cwd, variables, signal }),
      findOutage: async () =>
        (await askEngine(access)).kind === 'done'
          ? undefined
          : { cause: 'overload', message: 'the Docker engine stopped during the hunt' },
    }
  },

  // Compose finds a project by its labels, so this needs none of its files.
  release: ({ tag }, access) =>
    patiently(async () => {
      const args = ['compose', '--project-name', tag, 'down', '--volumes', '--remove-orphans', '--timeout', '0']
      const result = await runClient('docker', args, access, { limitSeconds: 120 })
      if (result.kind === 'failed') throw new VendorError('overload', `docker compose down failed: ${result.problem}`)
      return 'released' as const
    }, access),
}

function askEngine(access: Access): Promise<ClientResult> {
  return runClient('docker', ['version', '--format', '{{.Server.Version}}'], access, { limitSeconds: 30 })
}
