import path from 'node:path'
import { execa } from 'execa'
import type { CatalogEntry } from '../catalog/catalog.js'
import { foldersOf } from '../catalog/fixture.js'
import { InputError } from '../errors.js'
import { isInside } from '../paths.js'

/** The evals whose files changed last, uncommitted changes first. */
export async function recentlyChanged(root: string, entries: CatalogEntry[], amount: number): Promise<CatalogEntry[]> {
  const git = execa({ cwd: root, reject: false })
  const listings = await Promise.all([
    git`git ls-files -z --modified --others --exclude-standard`,
    git`git log -z --max-count=200 --name-only --relative --format= -- .`,
  ])
  if (listings[0].failed) throw new InputError(`--recent needs git, and ${root} in a repository.`)
  const found = new Set<CatalogEntry>()
  for (const name of listings.flatMap(({ stdout }) => stdout.split('\0')).filter(Boolean)) {
    const file = path.join(root, name.trim())
    for (const entry of entries) {
      const places = [entry.file, ...(entry.kind === 'ready' ? foldersOf(entry.fixture) : [])]
      if (found.size < amount && places.some((place) => isInside(file, place))) found.add(entry)
    }
  }
  return [...found]
}
