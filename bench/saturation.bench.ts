import { availableParallelism } from 'node:os'
import { execa } from 'execa'
import { expect, test } from 'vitest'
import { createProject } from '../tests/support/project.js'

const GRADINGS = 10

// It takes half an hour on 2 cores, so it runs only when asked for.
test.runIf(process.env.SATURATION)(
  'with every core busy, the smoke suite’s references always score the same',
  { timeout: 0 },
  async ({ onTestFinished }) => {
    const project = createProject()
    project.copyBundled('evals', 'fixtures')
    const hogs = Array.from({ length: availableParallelism() }, () =>
      execa('node', ['-e', 'for (;;);'], { reject: false }),
    )
    onTestFinished(() => Promise.all(hogs.map((hog) => hog.kill() && hog)))

    const run = await project.runEvals({
      ...{ BENCHMARK_AGENTS: 'reference', BENCHMARK_EVAL_IDS: 'suite:qa-smoke' },
      ...{ BENCHMARK_REPETITIONS: String(GRADINGS), BENCHMARK_GRADE_CACHE: '0' },
    })

    expect(run.exitCode, run.all).toBe(0)
    expect(project.trials().filter(({ score }) => score !== 1)).toEqual([])
    console.log(`  ${project.trials().length} gradings, all with a score of 1`)
  },
)
