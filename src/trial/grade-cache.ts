import { readFile } from 'node:fs/promises'
import path from 'node:path'
import { z } from 'zod'
import { loadApp } from '../apps/app.js'
import { type Evidence, type Grader, inputsOf } from '../grading/grader.js'
import { parseObject } from '../json-file.js'
import type { Execution } from '../run/context.js'
import { Redactor } from '../sandbox/redact.js'
import { huntRecordSchema } from '../store/hunt-schema.js'
import { labelsSchema } from '../store/labels.js'
import { toJson, writeAtomically } from '../store/run-folder.js'
import { share, variantVerdictSchema } from '../store/trial-schema.js'
import { declaredDependencies, hashOfInstalled } from '../workspace/dependencies.js'
import { readSourceTree } from '../workspace/provision.js'
import { supplyOf } from '../workspace/supply.js'
import { filterTree, hashTree, sha256 } from '../workspace/tree.js'

const resultSchema = z.object({
  score: share,
  reason: z.string().optional(),
  variants: z.array(variantVerdictSchema).optional(),
  hunt: z.object({ record: huntRecordSchema, labels: labelsSchema.optional() }).optional(),
})

/** No grader reads these, and an eval's author edits them all the time. */
const SOLUTIONS = /^(reference(-[^/]+)?|wrong)\//

/** Graders that run tests give their earlier result when nothing that it depends on has changed. */
export function withCache(grader: Grader, { gradeCache: cache, secrets, host }: Execution): Grader {
  // What is no grader at all is refused later, with a message.
  if (grader?.kind !== 'check' && grader?.kind !== 'guard') return grader
  const inputs = inputsOf(grader.kind === 'guard' ? grader.inspect : grader.evaluate)
  if (!cache || inputs === undefined) return grader

  const remembered = async <Result>(
    schema: z.ZodType<Result>,
    evidence: Evidence,
    work: (evidence: Evidence) => Promise<Result> | Result,
  ): Promise<Result> => {
    const content = await contentOf(evidence, host.projectRoot)
    if (!content) return work(evidence)
    const file = path.join(cache.dir, `${sha256(JSON.stringify([cache.machine, inputs, content]))}.json`)
    const stored = cache.isRead ? await readFile(file, 'utf8').catch(() => '') : ''
    const known = z.object({ result: schema }).safeParse(parseObject(stored))
    if (known.success) return known.data.result as Result

    const endings: string[] = []
    const runTests: Evidence['runTests'] = async (run) => {
      const outcome = await evidence.runTests(run)
      endings.push(outcome.kind)
      return outcome
    }
    const result = await work({ ...evidence, runTests })
    // A crash or a hang may be the machine's doing.
    const isSettled = endings.length > 0 && endings.every((kind) => kind === 'passed' || kind === 'failed')
    const json = toJson({ result })
    if (isSettled && new Redactor(secrets).text(json) === json) await writeAtomically(file, json)
    return result
  }

  return grader.kind === 'guard'
    ? { ...grader, inspect: (evidence) => remembered(z.array(z.string()), evidence, grader.inspect) }
    : { ...grader, evaluate: (evidence) => remembered(resultSchema, evidence, grader.evaluate) }
}

/** Undefined where the app needs a folder, a program or a server whose content we do not know. */
async function contentOf(
  { fixture, before, after, hunt, durationMs }: Evidence,
  root: string,
): Promise<unknown[] | undefined> {
  const app = fixture.app && (await loadApp(fixture.app.dir))
  if (app && (app.dir || app.programs.length > 0 || app.origins?.length || app.start?.[0] !== 'node')) return undefined
  const key = filterTree(await readSourceTree(fixture.keyDir), (file) => !SOLUTIONS.test(file))
  const trees = [before, after, key, ...(fixture.app ? [await readSourceTree(fixture.app.dir)] : [])]
  // The labels of a hunt may lie beside its key, and its findings are timed.
  const ofHunt = hunt && [fixture.hunt, hunt, durationMs, hashTree(await readSourceTree(fixture.dir))]
  const { names, from } = supplyOf(fixture.repository, declaredDependencies(before), root)
  return [
    ...trees.map(hashTree),
    hashOfInstalled(names, from),
    fixture.requires,
    fixture.app?.bugs,
    ofHunt,
    fixture.repository,
  ]
}
