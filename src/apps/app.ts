import path from 'node:path'
import { z } from 'zod'
import { readJsonFile } from '../json-file.js'
import { readSourceTree } from '../workspace/provision.js'
import type { Tree } from '../workspace/tree.js'
import { applyVariant, loadVariants } from '../workspace/variants.js'
import { DEVICE_SCRIPT } from './device-launch.js'

const appFileSchema = z
  .object({
    description: z.string().optional(),
    start: z.tuple([z.string().min(1)], z.string()).optional(),
    /** The module of a mobile app, to run on simulated devices. */
    device: z.string().min(1).optional(),
  })
  .refine(({ start, device }) => !start !== !device, 'needs either "start" or "device"')

/** A program under test, healthy or patched. */
export interface AppBuild {
  start: [string, ...string[]]
  source: Tree
}

export async function loadApp(dir: string, bugsOn: readonly string[] = []): Promise<AppBuild> {
  const file = readJsonFile(path.join(dir, 'app.json'), appFileSchema)
  const start = file.start ?? ['node', DEVICE_SCRIPT, file.device ?? '']
  const healthy = await readSourceTree(path.join(dir, 'source'))
  return { start, source: loadVariants(dir, 'bugs', bugsOn).reduce(applyVariant, healthy) }
}
