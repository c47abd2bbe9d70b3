import { existsSync } from 'node:fs'
import path from 'node:path'
import { z } from 'zod'
import type { Fixture } from '../catalog/fixture.js'
import { GROUND_TRUTH_FILE, HUNT_KEY_FILE } from '../catalog/hunt-terms.js'
import { InputError } from '../errors.js'
import { readJsonFile } from '../json-file.js'
import { displayPath } from '../paths.js'
import { type Severity, severitySchema } from '../store/hunt-schema.js'
import type { BugLabel, Labels } from '../store/labels.js'
import { sha256 } from '../workspace/tree.js'
import { loadVariants, type Variant } from '../workspace/variants.js'
import { FINDINGS_FOLDER } from './findings.js'
import { labelFileSchema, readGroundTruth, readKnownInvalid } from './label-files.js'

export type SeededBug = Variant & { severity: Severity }

const keySchema = z
  .strictObject({
    groups: z.array(z.strictObject({ severity: severitySchema, bugs: z.array(z.string()).min(1) })).min(1),
  })
  .refine(({ groups }) => {
    const ids = groups.flatMap(({ bugs }) => bugs)
    return new Set(ids).size === ids.length
  }, 'names a bug twice')

/** One bug of each group is on in a trial. A hunt that is graded against labels has none. */
export function bugGroupsOf({ hunt, keyDir, app }: Fixture): SeededBug[][] {
  if (hunt?.method !== 'replay') return []
  const ownerOf = (id: string): string =>
    app && !existsSync(path.join(keyDir, 'bugs', `${id}.json`)) ? app.dir : keyDir
  return readJsonFile(path.join(keyDir, HUNT_KEY_FILE), keySchema).groups.map(({ severity, bugs }) =>
    bugs.flatMap((id) => loadVariants(ownerOf(id), 'bugs', [id])).map((bug) => ({ ...bug, severity })),
  )
}

/** Trial seeds 1 to n give each bug of a group of n once, so that repetitions see different bugs. */
export function drawBugs<Bug>(groups: Bug[][], evalId: string, huntSeed: number, trialSeed: number): Bug[] {
  return groups.flatMap((group, index) => {
    const round = Math.ceil(trialSeed / group.length)
    const offset = Number.parseInt(sha256([evalId, huntSeed, index, round].join()).slice(0, 8), 16)
    return group[(offset + (trialSeed % group.length)) % group.length] ?? []
  })
}

export function seedsThatShowEveryBug(fixture: Fixture): number {
  return Math.max(1, ...bugGroupsOf(fixture).map(({ length }) => length))
}

/** In a hunt with seeded bugs, the report of one that is off is a false one. */
export function labelsOf(fixture: Fixture, bugsOn: readonly string[]): Labels {
  const { hunt, keyDir } = fixture
  const invalid = readKnownInvalid(keyDir)
  if (hunt?.method === 'replay') {
    const pool = bugGroupsOf(fixture).flat()
    const lost = bugsOn.find((id) => !pool.some((bug) => bug.id === id))
    if (lost) throw new InputError(`${displayPath(path.join(keyDir, HUNT_KEY_FILE))} lacks ${lost}, which was on.`)
    const labels = pool.map((bug) => labelOf(bug, keyDir))
    const absent = labels
      .filter(({ id }) => !bugsOn.includes(id))
      .map((label) => ({ ...label, reason: 'The build that was explored does not have this bug.' }))
    return { bugs: labels.filter(({ id }) => bugsOn.includes(id)), invalid: [...invalid, ...absent], elsewhere: [] }
  }

  const bugs = readGroundTruth(keyDir)
  if (bugs.length === 0) throw new InputError(`${displayPath(path.join(keyDir, GROUND_TRUTH_FILE))} lists no bug.`)
  const own = new Set([...bugs, ...invalid].map(({ name }) => name))
  const elsewhere = (hunt?.otherAreas ?? [])
    .filter((dir) => existsSync(path.join(dir, GROUND_TRUTH_FILE)))
    .flatMap((dir) => [...readGroundTruth(dir), ...readKnownInvalid(dir)])
  return { bugs, invalid, elsewhere: elsewhere.filter(({ name }) => !own.has(name)) }
}

function labelOf({ id, severity }: SeededBug, keyDir: string): BugLabel {
  return {
    ...readJsonFile(path.join(keyDir, 'reference', FINDINGS_FOLDER, `${id}.json`), labelFileSchema),
    id,
    severity,
  }
}
