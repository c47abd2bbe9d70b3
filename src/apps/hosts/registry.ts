import type { AppHost } from './app-host.js'
import { docker } from './docker.js'
import { e2b } from './e2b.js'

/** By the name in `BENCHMARK_APP_HOST`. */
export const APP_HOSTS = { docker, e2b } satisfies Record<string, AppHost>

export const APP_HOST_NAMES = Object.keys(APP_HOSTS) as (keyof typeof APP_HOSTS)[]
