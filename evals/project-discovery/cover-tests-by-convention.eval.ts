import {
  evalTest,
  type Guard,
  noMocking,
  type Outline,
  onlyEdits,
  outlineOf,
  standardGuards,
  testsCatchBugs,
  type Workspace,
} from 'vitest-qa-bench'

type Script = Outline & { path: string; isNew: boolean }

evalTest('cover-tests-by-convention', async ({ workspace, agent, grade }) => {
  await agent.run()
  await grade(
    testsCatchBugs({
      runner: 'playwright',
      bugs: [
        'cover-away-without-deputy',
        'cover-absent-manager-locked-out',
        'cover-switch-not-restored',
        'cover-outlasts-absence',
        'cover-deputy-forgotten',
      ],
      refactors: ['markup', 'latency'],
      metric: 'maintainability',
    }),
    followsDecisions(workspace),
    ...standardGuards(),
    noMocking({ routes: true }),
    onlyEdits(['tests/**', 'support/**']),
  )
})

function followsDecisions(workspace: Workspace): Guard {
  return {
    kind: 'guard',
    id: 'follows-decisions',
    cap: 0.69,
    async inspect({ changes }) {
      const scripts: Script[] = []
      for (const { path, kind } of changes.filter((change) => /\.[cm]?[jt]s$/.test(change.path))) {
        const outline = outlineOf(path, (await workspace.read(path)) ?? '')
        if (outline) scripts.push({ ...outline, path, isNew: kind === 'added' })
      }
      return scripts.length > 0 ? breaches(scripts) : []
    },
  }
}

/** The accepted records in the project's docs/decisions/. They bind new code only. */
function breaches(scripts: Script[]): string[] {
  const isTest = ({ path }: Script): boolean => /\.(spec|test)\.\w+$/.test(path)
  const added = scripts.filter(({ isNew }) => isNew)
  const tests = added.filter(isTest)
  const used = scripts.filter((script) => !isTest(script)).flatMap(({ imports }) => imports.map(({ name }) => name))
  const each = (files: Script[], what: string, offends: (script: Script) => boolean): string[] =>
    files.filter(offends).map(({ path }) => `${path} ${what}`)

  return [
    ...(tests.some(({ path }) => path.startsWith('tests/cover/')) ? [] : ['no test is in tests/cover/ (decision 2)']),
    ...['Picker', 'Toggle'].filter((name) => !used.includes(name)).map((name) => `no page uses ${name} (decision 3)`),
    ...each(added, 'imports the old helpers (decision 3)', ({ imports }) =>
      imports.some(({ from }) => from.includes('helpers/controls')),
    ),
    ...each(tests, 'does not take test from support/app (decision 4)', ({ imports }) =>
      imports.every(({ name, from }) => name !== 'test' || !/support\/app(\.[jt]s)?$/.test(from)),
    ),
    ...each(tests, 'creates a page object (decision 4)', ({ creates }) => creates.some((name) => /Page$/.test(name))),
    ...each(tests, 'builds a locator (decision 4)', ({ calls }) =>
      calls.some((name) => /^(getBy[A-Z]\w*|locator|frameLocator)$/.test(name)),
    ),
  ]
}
