import { existsSync } from 'node:fs'
import path from 'node:path'
import { z } from 'zod'
import { loadCatalog } from '../catalog/catalog.js'
import { GROUND_TRUTH_FILE, KNOWN_INVALID_FILE } from '../catalog/hunt-terms.js'
import { InputError } from '../errors.js'
import { groupBy } from '../groups.js'
import { REVIEW_FILE, type ReviewEntry, readReview } from '../hunt/review.js'
import { readJsonFile } from '../json-file.js'
import { displayPath, layoutOf } from '../paths.js'
import { locateRun } from '../run/open-run.js'
import { bugReportSchema } from '../store/hunt-schema.js'
import { toJson, writeAtomically } from '../store/run-folder.js'
import { count } from '../text.js'
import { projectConfig } from './project-config.js'

// Fields that we do not know are kept, in their order.
const anyObject = z.record(z.string(), z.unknown())
const labelsSchema = anyObject.and(z.object({ bugs: z.array(anyObject) }))

export async function promote(cwd: string, run: string): Promise<void> {
  const { root, config } = await projectConfig(cwd)
  const runDir = locateRun(run, cwd, config.resultsDir)
  const review = displayPath(path.join(runDir, REVIEW_FILE))
  if (!existsSync(path.join(runDir, REVIEW_FILE))) throw new InputError(`There is no ${review}: nothing was unmatched.`)
  const decided = readReview(runDir).filter(({ decision }) => decision !== null)
  if (decided.length === 0) throw new InputError(`No finding in ${review} has a "decision" yet.`)

  const { entries } = loadCatalog(layoutOf(root))
  const fileOf = ({ evalId, decision }: ReviewEntry): string => {
    const entry = entries.find((each) => each.evalId === evalId)
    if (entry?.kind === 'broken') throw new InputError(entry.problem)
    if (entry?.fixture.hunt?.method !== 'labels')
      throw new InputError(`${review} names "${evalId}", which is not a hunt with labels in this project.`)
    return path.join(entry.fixture.keyDir, decision === 'bug' ? GROUND_TRUTH_FILE : KNOWN_INVALID_FILE)
  }
  // Every file is read before the first is written.
  const updates = [...groupBy(decided, fileOf)].map(([file, own]) => {
    const content = existsSync(file) ? readJsonFile(file, labelsSchema) : { bugs: [] }
    const names = new Set(content.bugs.map(({ name }) => name))
    const added = own.filter(({ name }) => !names.has(name) && names.add(name)).map(asLabel)
    return { file, added, content: { ...content, bugs: [...content.bugs, ...added] } }
  })
  for (const { file, added, content } of updates) {
    if (added.length > 0) await writeAtomically(file, toJson(content))
    console.log(`Added ${count(added.length, 'label')} to ${displayPath(file)}.`)
  }
  console.log(`To grade the run against them: npx qa-bench score ${path.basename(runDir)}`)
}

function asLabel(entry: ReviewEntry): object {
  const { decision, severity, reason } = entry
  return { ...bugReportSchema.parse(entry), ...(decision === 'bug' ? { severity } : { reason }) }
}
