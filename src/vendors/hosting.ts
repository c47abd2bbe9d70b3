import path from 'node:path'
import type { Config } from '../config/load.js'
import type { Settings } from '../config/schema.js'
import { lifelineIn } from '../sandbox/scratch.js'
import type { LeaseBook } from './leases.js'
import type { Access } from './vendor.js'

const SYSTEM_VARIABLE = /^(PATH|HOME|XDG_RUNTIME_DIR|DBUS_SESSION_BUS_ADDRESS|SSH_AUTH_SOCK)$/

/** Where a run's apps and browsers are, and how to reach them. Plain data, since it is sent to every worker. */
export interface Hosting
  extends Pick<Settings, 'appHost' | 'browserHost' | 'browserPricePerHour' | 'providerRetries' | 'retryDelaySeconds'> {
  /** The user's, of which each vendor takes its own. */
  variables: Record<string, string>
  leases: LeaseBook
  scratchDir: string
}

export function hostingOf({ settings, variables, resultsDir }: Config, scratchDir: string): Hosting {
  const { appHost, browserHost, browserPricePerHour, providerRetries, retryDelaySeconds } = settings
  return {
    ...{ appHost, browserHost, browserPricePerHour, providerRetries, retryDelaySeconds, variables, scratchDir },
    leases: { dir: path.join(resultsDir, '.leases'), lifeline: lifelineIn(scratchDir) },
  }
}

export function accessTo({ variables: own }: { variables: RegExp }, hosting: Hosting): Access {
  return { ...accessWithoutKeys(hosting), variables: named(own, hosting) }
}

export function accessWithoutKeys(hosting: Hosting): Access {
  return { variables: {}, system: named(SYSTEM_VARIABLE, hosting), retryDelaySeconds: hosting.retryDelaySeconds }
}

function named(pattern: RegExp, { variables }: Hosting): Record<string, string> {
  return Object.fromEntries(Object.entries(variables).filter(([name]) => pattern.test(name)))
}
