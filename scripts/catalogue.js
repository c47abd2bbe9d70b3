// Writes docs/catalogue.md from the fixtures. With --check it only says whether the page is up to date.
import { readFileSync, writeFileSync } from 'node:fs'
import { plain, renderTable } from '../dist/reporters/markdown.js'
import { loadCatalog } from '../dist/src/catalog/catalog.js'
import { CAPABILITY_DEFINITIONS, DIFFICULTIES } from '../dist/src/catalog/vocabulary.js'
import { layoutOf, packageRoot } from '../dist/src/paths.js'

const fixtures = loadCatalog(layoutOf(packageRoot))
  .entries.map((entry) => {
    if (entry.kind === 'broken') throw new Error(entry.problem)
    return entry.fixture
  })
  .sort((a, b) => DIFFICULTIES.indexOf(a.difficulty) - DIFFICULTIES.indexOf(b.difficulty))

function tally(label) {
  const counts = new Map()
  for (const name of fixtures.flatMap(label)) counts.set(name, (counts.get(name) ?? 0) + 1)
  return [...counts].map(([name, amount]) => `${name} ${amount}`).join(', ')
}

const chosenSuites = ({ suites, difficulty }) =>
  suites.filter((suite) => !['qa-production', `qa-${difficulty}`].includes(suite))

const sections = Object.entries(CAPABILITY_DEFINITIONS).flatMap(([capability, definition]) => {
  const rows = fixtures
    .filter((fixture) => fixture.capability === capability)
    .map((fixture) => [
      ...[fixture.evalId, fixture.name, fixture.difficulty, fixture.mode, fixture.gradedBy],
      fixture.requires.join(', '),
      chosenSuites(fixture).join(', '),
    ])
  const header = ['Eval', 'Task', 'Difficulty', 'Mode', 'Graded by', 'Needs', 'Suites']
  return rows.length > 0 ? [`## ${capability}`, plain(definition), renderTable([header, ...rows])] : []
})

const page = `${[
  '# The bundled evals',
  '`npm run catalogue` writes this page from the fixtures. Tasks, solutions and difficulty labels are model-written, and logs come from real runs.',
  [
    `- ${fixtures.length} evals, graded by: ${tally(({ gradedBy }) => gradedBy)}`,
    `- Difficulty: ${tally(({ difficulty }) => difficulty)}`,
    `- Suites: ${tally(chosenSuites)}`,
  ].join('\n'),
  ...sections,
].join('\n\n')}\n`

const file = `${packageRoot}/docs/catalogue.md`
if (!process.argv.includes('--check')) writeFileSync(file, page)
else if (readFileSync(file, 'utf8') !== page) {
  console.error('docs/catalogue.md is out of date. Run: npm run catalogue')
  process.exitCode = 1
}
