import { evalTest, hiddenTestsPass, noMocking, onlyEdits, standardGuards } from 'vitest-qa-bench'

const RELEASED_PATCHES = ['001-returned-status', '002-safe-place']

evalTest('fix-tracking-decoder', async ({ agent, grade }) => {
  await agent.run()
  await grade(
    hiddenTestsPass({ runner: 'vitest', tests: 'tests/**', metric: 'maintainability' }),
    ...standardGuards(),
    noMocking({ modules: ['src/**'] }),
    onlyEdits([
      'schema/patches/*',
      ...RELEASED_PATCHES.map((name) => `!schema/patches/${name}.json`),
      'src/**',
      'tests/**',
      'docs/**',
      'README.md',
    ]),
  )
})
