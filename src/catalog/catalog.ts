import path from 'node:path'
import { globSync } from 'tinyglobby'
import { InputError } from '../errors.js'
import { displayPath, type Layout } from '../paths.js'
import { byNaturalOrder, didYouMean } from '../text.js'
import { loadArea } from './areas.js'
import { findEvalFiles } from './eval-files.js'
import { type Fixture, loadFixture } from './fixture.js'

/** A broken entry stops only the runs that select it. */
export type CatalogEntry = { evalId: string; file: string } & (
  | { kind: 'ready'; fixture: Fixture }
  | { kind: 'broken'; problem: string }
)

export interface Catalog {
  entries: CatalogEntry[]
  /** Eval files in which no eval could be found. */
  unclaimedFiles: string[]
}

export function loadCatalog(layout: Layout): Catalog {
  const fixtureIds = globSync('*', { cwd: layout.tasks, onlyDirectories: true, expandDirectories: false }).map((dir) =>
    path.basename(dir),
  )
  const files = findEvalFiles(layout, fixtureIds)
  const entries = new Map<string, CatalogEntry>()
  const add = (entry: CatalogEntry): void => {
    const { evalId, file } = entry
    const other = entries.get(evalId)?.file
    const problem = other && `"${evalId}" is registered by both ${displayPath(other)} and ${displayPath(file)}`
    entries.set(evalId, problem ? { evalId, file, kind: 'broken', problem } : entry)
  }
  for (const { file, evalIds } of files) for (const evalId of evalIds) add(loadNamed(layout, evalId, file, fixtureIds))

  const withEvalFile = new Set(entries.keys())
  for (const { file, folders } of files) {
    for (const folder of folders) {
      if (folder.kind === 'missing') {
        add({ evalId: displayPath(file), file, kind: 'broken', problem: `${displayPath(file)}: ${folder.problem}` })
        continue
      }
      if (folder.kind === 'areas') {
        for (const [evalId, dir] of folder.areas) add(entryOf(evalId, file, () => loadArea(dir, layout)))
        continue
      }
      const free = folder.evalIds.filter((id) => folder.layout.tasks !== layout.tasks || !withEvalFile.has(id))
      for (const evalId of free) add(entryOf(evalId, file, () => loadFixture(folder.layout, evalId, true)))
    }
  }
  return {
    entries: [...entries.values()].sort((a, b) => byNaturalOrder(a.evalId, b.evalId)),
    unclaimedFiles: files
      .filter(({ evalIds, folders }) => evalIds.length + folders.length === 0)
      .map(({ file }) => file),
  }
}

function loadNamed(layout: Layout, evalId: string, file: string, fixtureIds: string[]): CatalogEntry {
  if (!fixtureIds.includes(evalId)) {
    const missing = displayPath(path.join(layout.tasks, evalId, 'fixture.json'))
    const problem = `${displayPath(file)} registers "${evalId}", but there is no ${missing}.`
    return { evalId, file, kind: 'broken', problem: problem + didYouMean(evalId, fixtureIds) }
  }
  return entryOf(evalId, file, () => loadFixture(layout, evalId))
}

function entryOf(evalId: string, file: string, load: () => Fixture): CatalogEntry {
  try {
    return { evalId, file, kind: 'ready', fixture: load() }
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    return { evalId, file, kind: 'broken', problem: error.message }
  }
}
