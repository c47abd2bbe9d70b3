import { existsSync } from 'node:fs'
import { realpath } from 'node:fs/promises'
import type { Fixture } from '../catalog/fixture.js'
import { withoutEscapingLinks } from './links.js'
import { modify } from './modifications.js'
import { filterTree, overlay, readTree, type Tree } from './tree.js'

const BUILD_OUTPUT = /(^|\/)(dist|build|coverage|playwright-report|test-results|\.turbo)\//

/** One of the project's own folders, which may itself be a link. A missing one is empty. */
export async function readSourceTree(dir: string): Promise<Tree> {
  return existsSync(dir) ? readTree(await realpath(dir)) : new Map()
}

/** All the files that an agent starts with: the template, with the task's project over it. */
export async function startingTree(fixture: Fixture): Promise<Tree> {
  const folders = [fixture.templateDir, fixture.projectDir].filter((dir) => dir !== undefined)
  const laid = overlay(...(await Promise.all(folders.map(readSourceTree))))
  const source = fixture.isFromFolder ? filterTree(laid, (file) => !BUILD_OUTPUT.test(file)) : laid
  return withoutEscapingLinks(modify(source, fixture))
}
