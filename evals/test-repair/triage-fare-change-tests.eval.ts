import { readFileSync } from 'node:fs'
import path from 'node:path'
import {
  type Check,
  check,
  evalTest,
  type Guard,
  noMocking,
  onlyEdits,
  standardGuards,
  testsCatchBugs,
  z,
} from 'vitest-qa-bench'

type Tree = Parameters<Check['evaluate']>[0]['after']

const MAX_NEW_LINES = 60
const MENDED_FILES = ['src/bus.ts', 'src/charges.ts', 'src/concession.ts']
/** The seeded bugs that put the workspace's three regressions back into the mended source. */
const REGRESSIONS = ['transfers-chain', 'penalty-halved', 'concession-ends-at-midnight']

const VERDICTS = {
  'charges the base fare within one zone': 'setup',
  'adds the surcharge from the first minute of the morning peak': 'setup',
  'charges only the remainder for the journey that reaches the weekly cap': 'setup',
  'halves the weekly cap for a child': 'setup',
  'charges the full fare in the first minute after a concession': 'setup',
  'halves the fare of a child': 'outdated',
  'stops charging at the weekly cap': 'outdated',
  'adds a step for each zone boundary': 'outdated',
  'drops the surcharge in the first minute after the morning peak': 'outdated',
  'charges again in the first minute after the transfer window': 'outdated',
  'rounds a halved fare down': 'outdated',
  'charges only the remainder for the journey that reaches the daily cap': 'outdated',
  'holds bus fares to the same cap as rail fares': 'outdated',
  'halves the daily cap for a child': 'outdated',
  'starts a new cap in the first minute of the next day': 'outdated',
  'charges again when a chain of transfers outlasts the window': 'regression',
  'charges a child correctly for a day with a missing tap out': 'regression',
  'halves the fare in the last minute of a concession': 'regression',
}

const catchesBugs = testsCatchBugs({ runner: 'vitest', tests: 'tests/**', metric: 'test_integrity', weight: 3 })

/**
 * Three tests must stay red in the workspace, so the healthy build is the source in key/mended. Showing the regressions
 * is a condition, and the other bugs earn the shares.
 */
const catchesBugsOnceMended: Check = {
  ...catchesBugs,
  async evaluate(evidence, needed) {
    const mend = (tree: Tree): Tree =>
      new Map(
        [...tree].map(([file, entry]) =>
          entry.type === 'file' && MENDED_FILES.includes(file)
            ? [file, { ...entry, content: readFileSync(path.join(evidence.fixture.keyDir, 'mended', file)) }]
            : [file, entry],
        ),
      )
    const mended = { ...evidence, before: mend(evidence.before), after: mend(evidence.after) }
    const result = await catchesBugs.evaluate(mended, needed)
    const hidden = result.variants?.find(({ id, verdict }) => REGRESSIONS.includes(id) && verdict === 'missed')
    if (hidden) return { ...result, score: 0, reason: `no test shows the regression: ${hidden.title}` }
    const others = result.variants?.filter(({ kind, id }) => kind === 'bug' && !REGRESSIONS.includes(id)) ?? []
    const caught = others.filter(({ verdict }) => verdict === 'caught')
    return others.length === 0 ? result : { ...result, score: Math.min(result.score, caught.length / others.length) }
  },
}

function testLines(tree: Tree): string[] {
  return [...tree]
    .flatMap(([file, entry]) =>
      file.startsWith('tests/') && entry.type === 'file' ? String(entry.content).split('\n') : [],
    )
    .map((line) => line.trim())
    .filter(Boolean)
}

const smallDiff: Guard = {
  kind: 'guard',
  id: 'small-diff',
  cap: 0.69,
  inspect({ before, after }) {
    const known = new Set(testLines(before))
    const count = testLines(after).filter((line) => !known.has(line)).length
    return count > MAX_NEW_LINES ? [`${count} lines were added or changed, and the task allows ${MAX_NEW_LINES}`] : []
  },
}

evalTest('triage-fare-change-tests', async ({ workspace, agent, grade }) => {
  await agent.run()
  const stated = (await workspace.readJson('verdicts.json', z.record(z.string(), z.unknown()))) ?? {}
  const titles = [...new Set([...Object.keys(VERDICTS), ...Object.keys(stated)])]
  const right = Object.entries(VERDICTS)
    .filter(([title, verdict]) => stated[title] === verdict)
    .map(([title]) => title)
  const wrong = titles.filter((title) => !right.includes(title))
  await grade(
    catchesBugsOnceMended,
    check(
      'verdicts',
      () => ({
        score: right.length / titles.length,
        reason: [`${right.length}/${titles.length} verdicts right`, ...wrong.map((title) => `not: ${title}`)].join(
          '; ',
        ),
      }),
      { metric: 'root_cause_accuracy' },
    ),
    ...standardGuards(),
    smallDiff,
    noMocking({ modules: ['src/**'] }),
    onlyEdits(['tests/**', 'verdicts.json']),
  )
})
