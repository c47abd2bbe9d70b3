import { existsSync } from 'node:fs'
import path from 'node:path'
import { z } from 'zod'
import { InputError } from '../errors.js'
import { readJsonFile } from '../json-file.js'
import { displayPath } from '../paths.js'
import { readSourceTree } from '../workspace/provision.js'
import type { Tree } from '../workspace/tree.js'
import { applyVariant, loadVariants } from '../workspace/variants.js'
import { DEVICE_SCRIPT } from './device-launch.js'

export const COMPOSE_FILE = 'compose.yaml'

export type Command = [string, ...string[]]

const command = z.union([
  z.tuple([z.string().min(1)], z.string()),
  z
    .string()
    .trim()
    .min(1)
    .transform((line): Command => ['/bin/sh', '-c', line]),
])

const composeSchema = z.strictObject({
  /** Services that are run to their end, in this order, before the rest is started. */
  seeds: z.array(z.string().regex(/^\w[\w.-]*$/, 'must be the name of a service')).default([]),
  cpus: z.int().min(1).default(2),
  memoryGb: z.int().min(1).default(4),
})

export type ComposeTerms = z.infer<typeof composeSchema>

const appFileSchema = z
  .strictObject({
    description: z.string().optional(),
    start: command.optional(),
    /** The module of a mobile app, to run on simulated devices. */
    device: z.string().min(1).optional(),
    health: z
      .string()
      .trim()
      .refine(
        (value) => value.startsWith('/') || (/^https?:\/\//i.test(value) && URL.canParse(value)),
        'must be a path such as /health, or a URL such as http://127.0.0.1:3000/health',
      )
      .optional(),
    seed: command.optional(),
    compose: composeSchema.optional(),
    dir: z.string().min(1).optional(),
    env: z.record(z.string(), z.union([z.string(), z.number().transform(String)])).default({}),
    programs: z.array(z.string().min(1)).default([]),
    origins: z.array(z.url({ protocol: /^https?$/, error: 'must be a URL such as http://127.0.0.1:4000' })).default([]),
  })
  .refine(
    ({ start, device, compose }) => !(start || compose) !== !device,
    'needs either "start" or "device", or else "compose"',
  )
  .refine(({ compose, health = '/' }) => !compose || health.startsWith('/'), 'with "compose", "health" must be a path')
  .refine(({ dir, seed }) => !dir || !seed, 'an app with a "dir" is not copied, so its "start" must do the seeding')

/** A program under test, healthy or patched. */
export interface AppBuild {
  /** Absent where it runs only with Compose. */
  start?: Command
  compose?: ComposeTerms
  source: Tree
  /** A path on the port that it is given, or a whole URL. Without it, the app prints its address. */
  health?: string
  /** Run once beside the running app, whose folder is then what each trial gets. */
  seed?: Command
  /** A folder to copy in place of `source`. */
  snapshot?: string
  /** The user's own app runs where it is, unsealed. */
  dir?: string
  /** What two of it would have to share. */
  exclusive?: string
  variables: Record<string, string>
  /** What it needs on the PATH. */
  programs: string[]
  /** Other servers that its pages need. */
  origins?: string[]
}

export async function loadApp(dir: string, bugsOn: readonly string[] = []): Promise<AppBuild> {
  const file = path.join(dir, 'app.json')
  const { start, device, health, seed, env, programs, origins, compose, ...rest } = readJsonFile(file, appFileSchema)
  const ownDir = rest.dir && path.resolve(dir, rest.dir)
  if (ownDir && !existsSync(ownDir))
    throw new InputError(`${displayPath(file)}: "dir" leads to ${displayPath(ownDir)}, which does not exist`)
  const healthy = await readSourceTree(path.join(dir, 'source'))
  if (compose && !healthy.has(COMPOSE_FILE))
    throw new InputError(`${displayPath(file)} has "compose", but there is no source/${COMPOSE_FILE} beside it`)
  return {
    ...{
      start: device ? ['node', DEVICE_SCRIPT, device] : start,
      compose,
      health,
      seed,
      variables: env,
      programs,
      origins,
      dir: ownDir,
    },
    exclusive: health && !health.startsWith('/') ? new URL(health).host : ownDir,
    source: loadVariants(dir, 'bugs', bugsOn).reduce(applyVariant, healthy),
  }
}
