import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect, inject, test } from 'vitest'
import { findFixtureFolder } from '../catalog/fixture-folder.js'
import { findsBugs } from '../grading/checks/finds-bugs.js'
import { rubric } from '../grading/checks/rubric.js'
import { standardGuards } from '../grading/guards/standard.js'
import { layoutOf } from '../paths.js'
import { evalTest } from './eval-test.js'

/**
 * Registers every fixture in a folder that has no eval file, or every area of hunts below it.
 * A hunt is graded by `findsBugs()`, and any other eval by `rubric()` and the standard guards.
 */
export function evalsFrom(dir: string | URL): void {
  const context = inject('qaBench')
  if (!context) throw new Error('evalsFrom() runs only in evals/**/*.eval.ts, with qaBench() in the Vitest config')
  const written = dir instanceof URL ? fileURLToPath(dir) : dir
  const folder = findFixtureFolder(written, expect.getState().testPath ?? '', layoutOf(context.root))
  if (folder.kind === 'missing') throw new Error(folder.problem)

  const planned = context.evals.filter(({ fixture }) =>
    folder.kind === 'areas'
      ? folder.areas.get(fixture.evalId) === fixture.dir
      : fixture.isFromFolder && path.dirname(fixture.dir) === folder.layout.tasks,
  )
  if (planned.length === 0) test.skip(written)
  for (const { fixture } of planned) {
    evalTest(fixture.evalId, async ({ agent, grade }) => {
      await agent.run()
      await grade(fixture.hunt ? findsBugs() : [rubric(), ...standardGuards()])
    })
  }
}
