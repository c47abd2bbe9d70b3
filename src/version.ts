import path from 'node:path'
import { z } from 'zod'
import { readJsonFile } from './json-file.js'
import { packageRoot } from './paths.js'

export function packageVersion(): string {
  return readJsonFile(path.join(packageRoot, 'package.json'), z.object({ version: z.string() })).version
}
