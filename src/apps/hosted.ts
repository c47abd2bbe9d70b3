import type { HuntTerms } from '../catalog/hunt-terms.js'
import { oneLine } from '../text.js'
import { type Outage, patiently, VendorError } from '../vendors/failures.js'
import { accessTo, type Hosting } from '../vendors/hosting.js'
import { withLease } from '../vendors/leases.js'
import { type AppBuild, COMPOSE_FILE, type ComposeTerms } from './app.js'
import { untilHealthy } from './health.js'
import type { AppHost, Machine } from './hosts/app-host.js'
import { APP_HOSTS } from './hosts/registry.js'
import { AppStartError } from './start.js'

/** To pull the images, start them and seed. With a hunt of 30 minutes, a machine then lives less than an hour. */
const START_LIMIT_MINUTES = 20
const SPARE_MINUTES = 5

const PRIVATE_HOST =
  /^([^.]*|.*\.(localhost|local|internal|test)|(0|10|127|169\.254|192\.168|172\.(1[6-9]|2\d|3[01]))\.[\d.]+)$/

/** An app, and the host that its Compose project will run on. */
export interface Placement {
  host: AppHost
  build: AppBuild
  compose: ComposeTerms
}

export interface HostedApp {
  url: string
  findOutage?(): Promise<Outage | undefined>
}

/** Undefined for an app that runs as a process. One with seeded bugs always does, since that is where findings are replayed. */
export function placementOf(
  build: AppBuild,
  hunt: HuntTerms | undefined,
  { appHost }: Pick<Hosting, 'appHost'>,
): Placement | undefined {
  const { compose, start } = build
  if (!compose || hunt?.method !== 'labels' || (start && appHost === 'local')) return undefined
  return { host: APP_HOSTS[appHost === 'local' ? 'docker' : appHost], build, compose }
}

/** Whether an agent or a browser at a vendor can reach the app. */
export function isPublic(build: AppBuild, placement: Placement | undefined): boolean {
  if (placement) return placement.host.isPublic
  return URL.canParse(build.health ?? '') && !PRIVATE_HOST.test(new URL(build.health ?? '').hostname)
}

/** Runs a fresh, seeded copy of an app for as long as `use` takes. A start that fails is tried again on a new machine. */
export async function withHostedApp<Result>(
  placement: Placement,
  { accounts, limitSeconds }: Pick<HuntTerms, 'accounts'> & { limitSeconds: number },
  { hosting, signal }: { hosting: Hosting; signal: AbortSignal },
  use: (app: HostedApp) => Promise<Result>,
): Promise<Result> {
  const { host, build, compose } = placement
  const access = accessTo(host, hosting)
  const seconds = Math.ceil(limitSeconds) + (START_LIMIT_MINUTES + SPARE_MINUTES) * 60
  const order = { files: build.source, size: compose, seconds, scratchDir: hosting.scratchDir }
  const once = (): Promise<Result> =>
    withLease(hosting.leases, { vendor: host, access }, async (lease) => {
      signal.throwIfAborted()
      // Ctrl-C waits for this: a machine whose making was cut short could appear after its release.
      const machine = await host.open(order, lease, access)
      await bringUp(machine, placement, { project: lease.tag, accounts }, signal)
      return use(machine)
    })
  try {
    return await patiently(once, access, { retries: hosting.providerRetries, signal })
  } catch (error) {
    signal.throwIfAborted()
    throw error instanceof VendorError ? new AppStartError(`the app did not start: ${error.message}`) : error
  }
}

async function bringUp(
  machine: Machine,
  { build, compose }: Placement,
  { project, accounts }: Pick<HuntTerms, 'accounts'> & { project: string },
  signal: AbortSignal,
): Promise<void> {
  const variables = {
    ...build.variables,
    ...{ BASE_URL: machine.url, ADDRESS: machine.address, PORT: String(machine.port) },
    ...{ ACCOUNTS: JSON.stringify(accounts), MAIN_USERNAME: accounts[0]?.username ?? '' },
    MAIN_PASSWORD: accounts[0]?.password ?? '',
  }
  const limit = AbortSignal.timeout(START_LIMIT_MINUTES * 60_000)
  const deadline = AbortSignal.any([signal, limit])
  const run = async (what: string, ...args: string[]): Promise<void> => {
    deadline.throwIfAborted()
    const result = await machine.compose(
      ['--project-name', project, '--file', COMPOSE_FILE, ...args],
      variables,
      deadline,
    )
    if (result.kind === 'failed')
      throw new VendorError('overload', `${what} failed: ${oneLine(result.problem).slice(-400)}`)
  }
  try {
    // Each starts what it depends on, so it can come before the app or after it.
    for (const service of compose.seeds)
      await run(`its service "${service}"`, 'run', '--rm', '-T', '--quiet-pull', service)
    await run('docker compose up', 'up', '--detach', '--wait', '--no-recreate', '--quiet-pull')
    await untilHealthy(new URL(build.health ?? '/', machine.url), deadline)
  } catch (error) {
    if (limit.aborted) throw new VendorError('overload', `it was not healthy within ${START_LIMIT_MINUTES} minutes`)
    throw error
  }
}
