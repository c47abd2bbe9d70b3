import { existsSync } from 'node:fs'
import path from 'node:path'
import { globSync } from 'tinyglobby'
import { displayPath, type Layout } from '../paths.js'
import { findAreas } from './areas.js'

export type FixtureFolder =
  | { kind: 'found'; layout: Layout; evalIds: string[] }
  /** The folders of hunts, by eval id. */
  | { kind: 'areas'; areas: Map<string, string> }
  | { kind: 'missing'; problem: string }

/** What `evalsFrom(dir)` means in an eval file. A relative path starts at the project, or else at that file. */
export function findFixtureFolder(dir: string | undefined, file: string, project: Layout): FixtureFolder {
  if (dir === undefined) {
    const problem = 'evalsFrom() needs a path that is known without running the file, such as a string.'
    return { kind: 'missing', problem }
  }
  const places = [project.root, path.dirname(file)].map((base) => path.resolve(base, dir))
  const areas = places.map(findAreas).find(({ size }) => size > 0)
  if (areas) return { kind: 'areas', areas }
  for (const tasks of places.flatMap((place) => [place, path.join(place, 'fixtures')])) {
    const evalIds = globSync('*/fixture.json', { cwd: tasks }).map((found) => path.dirname(found))
    if (evalIds.length === 0) continue
    const beside = path.join(tasks, '..', 'base-templates')
    return {
      kind: 'found',
      evalIds,
      layout: { ...project, tasks, templates: existsSync(beside) ? beside : project.templates },
    }
  }
  return {
    kind: 'missing',
    problem: `evalsFrom() found no */fixture.json in ${displayPath(path.resolve(project.root, dir))}.`,
  }
}
