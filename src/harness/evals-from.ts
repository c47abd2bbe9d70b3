import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect, inject, test } from 'vitest'
import { findFixtureFolder } from '../catalog/fixture-folder.js'
import { rubric } from '../grading/checks/rubric.js'
import { standardGuards } from '../grading/guards/standard.js'
import { layoutOf } from '../paths.js'
import { evalTest } from './eval-test.js'

/** Registers every fixture in a folder that has no eval file. Each is graded by `rubric()` and the standard guards. */
export function evalsFrom(dir: string | URL): void {
  const context = inject('qaBench')
  if (!context) throw new Error('evalsFrom() runs only in evals/**/*.eval.ts, with qaBench() in the Vitest config')
  const written = dir instanceof URL ? fileURLToPath(dir) : dir
  const folder = findFixtureFolder(written, expect.getState().testPath ?? '', layoutOf(context.root))
  if (folder.kind === 'missing') throw new Error(folder.problem)

  const planned = context.evals.filter(
    ({ fixture }) => fixture.isFromFolder && path.dirname(fixture.dir) === folder.layout.tasks,
  )
  if (planned.length === 0) test.skip(written)
  for (const { fixture } of planned) {
    evalTest(fixture.evalId, async ({ agent, grade }) => {
      await agent.run()
      await grade(rubric(), standardGuards())
    })
  }
}
