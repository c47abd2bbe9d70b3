import { existsSync } from 'node:fs'
import { realpath } from 'node:fs/promises'
import type { Fixture } from '../catalog/fixture.js'
import { findConfig } from './dependencies.js'
import { withoutEscapingLinks } from './links.js'
import { modify } from './modifications.js'
import { filterTree, overlay, readTree, type Tree, textFile } from './tree.js'

const BUILD_OUTPUT = /(^|\/)(dist|build|coverage|playwright-report|test-results|\.turbo)\//

/** Lets an agent run its reproductions as they will be run at grading. */
const HUNT_CONFIG = `const { BASE_URL, CHROMIUM_PATH } = process.env

export default { use: { baseURL: BASE_URL, actionTimeout: 5000, launchOptions: { executablePath: CHROMIUM_PATH } } }
`

/** One of the project's own folders, which may itself be a link. A missing one is empty. */
export async function readSourceTree(dir: string): Promise<Tree> {
  return existsSync(dir) ? readTree(await realpath(dir)) : new Map()
}

/** All the files that an agent starts with: the template, with the task's project over it. */
export async function startingTree(fixture: Fixture): Promise<Tree> {
  const folders = [fixture.templateDir, fixture.projectDir].filter((dir) => dir !== undefined)
  const laid = overlay(...(await Promise.all(folders.map(readSourceTree))))
  const source = fixture.isFromFolder ? filterTree(laid, (file) => !BUILD_OUTPUT.test(file)) : laid
  const tree = withoutEscapingLinks(modify(source, fixture))
  const lacksConfig = fixture.hunt?.method === 'replay' && !findConfig(tree, 'playwright')
  return lacksConfig ? overlay(tree, new Map([['playwright.config.ts', textFile(HUNT_CONFIG)]])) : tree
}
