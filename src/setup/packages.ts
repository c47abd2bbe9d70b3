import path from 'node:path'
import { execa } from 'execa'
import { detect, resolveCommand } from 'package-manager-detector'
import { z } from 'zod'
import { readJsonFile } from '../json-file.js'
import { packageRoot } from '../paths.js'
import { findPackage } from '../workspace/dependencies.js'

const WEBDRIVERIO = ['cli', 'globals', 'local-runner', 'mocha-framework', 'spec-reporter'].map(
  (name) => `@wdio/${name}`,
)
const NEEDED = ['vitest', '@playwright/test', ...WEBDRIVERIO]

const manifestSchema = z.object({ devDependencies: z.record(z.string(), z.string()) })

/** Adds the test runners with the project's own package manager. Gives false when that failed. */
export async function installPackages(root: string): Promise<boolean> {
  const tested = readJsonFile(path.join(packageRoot, 'package.json'), manifestSchema).devDependencies
  const missing = NEEDED.filter((name) => !findPackage(name, root)).map((name) => `${name}@${tested[name]}`)
  if (missing.length === 0) return true

  const manager = (await detect({ cwd: root }))?.agent ?? 'npm'
  const { command, args } = resolveCommand(manager, 'add', ['-D', ...missing]) ?? {
    command: 'npm',
    args: ['i', '-D', ...missing],
  }
  const line = [command, ...args].join(' ')
  console.log(`Installing the test runners: ${line}`)
  const { failed } = await execa(command, args, { cwd: root, stdio: ['ignore', 'inherit', 'inherit'], reject: false })
  if (failed) console.error(`That failed. Run it yourself:\n\n  ${line}`)
  return !failed
}
