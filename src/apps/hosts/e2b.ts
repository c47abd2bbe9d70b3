import type { ConnectionOpts, Sandbox } from 'e2b'
import { z } from 'zod'
import { shellQuote } from '../../agents/command-template.js'
import { InputError, messageOf } from '../../errors.js'
import { errorOfStatus, patiently } from '../../vendors/failures.js'
import { loadSdk } from '../../vendors/load-sdk.js'
import type { ClientResult } from '../../vendors/run-client.js'
import type { Access } from '../../vendors/vendor.js'
import type { Tree } from '../../workspace/tree.js'
import { statusOf } from '../health.js'
import type { AppHost, Size } from './app-host.js'

type Sdk = Omit<typeof import('e2b'), 'default'>

const SETTING = 'BENCHMARK_APP_HOST=e2b'
const FOLDER = '/srv/app'
const PORT = 8080
const TAG_KEY = 'qaBench'
/** Beside the system: the images of the largest bundled app, and its data. */
const FREE_DISK_MB = 8192

/** A fresh sandbox for each trial, made from a template that holds nothing but Docker. */
export const e2b: AppHost = {
  name: 'e2b',
  noun: 'E2B sandbox',
  variables: /^E2B_(API_KEY|DOMAIN|API_URL|SANDBOX_URL)$/,
  isPublic: true,

  async findLack(size, access) {
    const name = templateOf(size)
    const exists = await patiently(() => ask(access, ({ Template }, options) => Template.exists(name, options)), access)
    return exists ? undefined : `E2B has no template ${name}: run "npx qa-bench e2b-template"`
  },

  async open({ files, size, seconds }, lease, access) {
    const terms = { timeoutMs: seconds * 1000, metadata: { [TAG_KEY]: lease.tag } }
    const sandbox = await ask(access, (sdk, options) => sdk.Sandbox.create(templateOf(size), { ...options, ...terms }))
    await lease.note(sandbox.sandboxId)
    await ask(access, () => upload(sandbox, files))
    // A deployment of one's own may have no TLS.
    const protocol = access.variables.E2B_SANDBOX_URL?.startsWith('http:') ? 'http:' : 'https:'
    const url = new URL(`${protocol}//${sandbox.getHost(PORT)}`).origin
    return {
      ...{ url, address: '0.0.0.0', port: PORT },
      compose: (args, envs, signal) =>
        ask(access, async ({ CommandExitError }): Promise<ClientResult> => {
          const line = ['docker', 'compose', ...args].map(shellQuote).join(' ')
          try {
            const ran = await sandbox.commands.run(line, { cwd: FOLDER, user: 'root', envs, timeoutMs: 0, signal })
            return { kind: 'done', stdout: ran.stdout }
          } catch (error) {
            if (!(error instanceof CommandExitError)) throw error
            return { kind: 'failed', problem: error.stderr || error.stdout }
          }
        }),
      async findOutage() {
        const look = (): Promise<boolean> =>
          ask(access, async ({ SandboxNotFoundError }) => {
            try {
              return (await sandbox.getInfo()).state === 'running'
            } catch (error) {
              if (error instanceof SandboxNotFoundError) return false
              throw error
            }
          })
        // Where E2B's API does not answer, only an app that does shows that the sandbox is there.
        const isRunning = await patiently(look, access).catch(async () => ((await statusOf(new URL(url))) ?? 502) < 502)
        return isRunning
          ? undefined
          : { cause: 'overload', message: 'E2B ended the sandbox of the app during the hunt' }
      },
    }
  },

  release: ({ tag, id }, access) =>
    patiently(
      () =>
        ask(access, async ({ Sandbox }, options) => {
          if (id) await Sandbox.kill(id, options)
          // The SDK repeats a request that a gateway refused, so there may be more than the one that is known.
          const pages = Sandbox.list({ ...options, query: { metadata: { [TAG_KEY]: tag } } })
          const listed = []
          while (pages.hasNext) listed.push(...(await pages.nextItems()))
          for (const { sandboxId, metadata } of listed)
            if (metadata[TAG_KEY] === tag) await Sandbox.kill(sandboxId, options)
          return 'released' as const
        }),
      access,
    ),
}

/** E2B fixes a sandbox's size in its template. */
export function templateOf({ cpus, memoryGb }: Size): string {
  return `qa-bench-docker-${cpus}cpu-${memoryGb}gb`
}

export async function buildTemplate(size: Size, access: Access, log: (line: string) => void): Promise<void> {
  await ask(access, ({ Template }, options) => {
    const template = Template()
      .fromUbuntuImage('24.04')
      .runCmd(['curl -fsSL https://get.docker.com | sh', 'docker compose version'], { user: 'root' })
      .setReadyCmd('sudo docker info')
    return Template.build(template, templateOf(size), {
      ...{ ...options, cpuCount: size.cpus, memoryMB: size.memoryGb * 1024, minFreeDiskMb: FREE_DISK_MB },
      onBuildLogs: ({ message }) => log(message),
    })
  })
}

/** An upload keeps neither modes nor links, so a command restores them. */
async function upload(sandbox: Sandbox, files: Tree): Promise<void> {
  const contents = [...files].flatMap(([name, entry]) =>
    entry.type === 'file' ? { path: `${FOLDER}/${name}`, data: new Uint8Array(entry.content).buffer } : [],
  )
  await sandbox.files.write(contents, { user: 'root' })
  const repairs = [...files].flatMap(([name, entry]) => {
    const file = shellQuote(`./${name}`)
    if (entry.type === 'file') return entry.executable ? `chmod +x ${file}` : []
    return `mkdir -p "$(dirname ${file})" && ln -s -- ${shellQuote(entry.target)} ${file}`
  })
  if (repairs.length > 0) await sandbox.commands.run(repairs.join(' && '), { cwd: FOLDER, user: 'root' })
}

async function ask<Result>(
  { variables }: Access,
  call: (sdk: Sdk, options: ConnectionOpts) => Promise<Result>,
): Promise<Result> {
  const { E2B_API_KEY: apiKey, E2B_DOMAIN: domain, E2B_API_URL: apiUrl, E2B_SANDBOX_URL: sandboxUrl } = variables
  if (!apiKey) throw new InputError(`${SETTING} needs a key in E2B_API_KEY.`)
  const sdk = await loadSdk(() => import('e2b'), 'e2b', SETTING)
  try {
    return await call(sdk, { apiKey, domain, apiUrl, sandboxUrl, debug: false })
  } catch (error) {
    const message = `E2B: ${messageOf(error)}`
    if (error instanceof sdk.AuthenticationError) throw errorOfStatus(401, message)
    throw errorOfStatus(z.object({ statusCode: z.int() }).safeParse(error).data?.statusCode, message)
  }
}
