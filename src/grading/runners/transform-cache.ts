import path from 'node:path'
import fs from 'fs-extra'
import { glob } from 'tinyglobby'
import type { Cell } from '../../sandbox/cell.js'

const FOLDER = 'jest-cache'
/** Not the rest of Jest's cache, by which it orders test files: that would decide which failure comes first. */
const TRANSFORMED = 'jest-transform-cache-*/*/*'

/** Carries the files that Jest has compiled from cell to cell, which halves a short run. */
export class TransformCache {
  private readonly claimed = new Set<string>()
  private readonly ready: string[] = []

  constructor(private readonly dir: string) {}

  /** Gives the folder as the runner sees it. */
  async lendTo(cell: Cell): Promise<string> {
    await Promise.all(
      this.ready.map((file) => fs.ensureLink(path.join(this.dir, file), cell.outside('home', FOLDER, file))),
    )
    return cell.inside('home', FOLDER)
  }

  async takeFrom(cell: Cell): Promise<void> {
    const cwd = cell.outside('home', FOLDER)
    for (const file of await glob(TRANSFORMED, { cwd, followSymbolicLinks: false })) {
      if (this.claimed.has(file)) continue
      this.claimed.add(file)
      await fs.move(path.join(cwd, file), path.join(this.dir, file))
      this.ready.push(file)
    }
  }
}
