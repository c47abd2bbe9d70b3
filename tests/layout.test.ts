import { readFileSync } from 'node:fs'
import path from 'node:path'
import { globSync } from 'tinyglobby'
import { expect, test } from 'vitest'
import * as main from '../src/index.js'
import * as plugin from '../src/plugin/index.js'

const root = path.resolve(import.meta.dirname, '..')
const LAYERS = [/^src\/(run|trial|generate)\//, /^(reporters\/|src\/(cli|setup|plugin|harness)\/|src\/index)/]
const layerOf = (file) => LAYERS.findIndex((layer) => layer.test(file))

/** What each built file loads. Types are gone by then. */
const loads = new Map(
  globSync('{src,reporters}/**/*.{js,mjs}', { cwd: `${root}/dist` }).map((file) => [
    file,
    [
      ...readFileSync(`${root}/dist/${file}`, 'utf8').matchAll(/(?:^(?:import|export) .* from |import\()'(\.[^']+)'/gm),
    ].map(([, target]) => path.join(path.dirname(file), target)),
  ]),
)

test('no layer loads one above it', () => {
  const edges = [...loads].flatMap(([file, targets]) => targets.map((target) => [file, target]))
  expect(edges).toContainEqual(['src/harness/fixtures.js', 'src/trial/trial.js'])
  expect(edges.filter(([file, target]) => layerOf(target) > layerOf(file))).toEqual([])
})

test('no files load each other in a circle', () => {
  const left = new Set(loads.keys())
  for (let size = 0; size !== left.size; ) {
    size = left.size
    for (const file of left) if (!loads.get(file).some((target) => left.has(target))) left.delete(file)
  }
  expect([...left]).toEqual([])
})

test('the public exports change only on purpose', () => {
  expect(Object.keys(plugin)).toEqual(['qaBench'])
  expect(Object.keys(main).sort()).toMatchInlineSnapshot(`
    [
      "askedNoQuestion",
      "changesStatement",
      "check",
      "evalTest",
      "evalsFrom",
      "findWithMaestro",
      "findsBugs",
      "hiddenTestsPass",
      "maestroHierarchySchema",
      "noFixedSleeps",
      "noMocking",
      "noSkippedTests",
      "noSourceReading",
      "noSwallowedFailures",
      "noTrivialAssertions",
      "noWeakenedAssertions",
      "onlyEdits",
      "onlyMetadataEdits",
      "outlineOf",
      "outlineTests",
      "ranOnlyTests",
      "ranTestsAfterLastEdit",
      "rubric",
      "standardGuards",
      "statesFacts",
      "testsCatchBugs",
      "testsStayRed",
      "writesDocument",
      "z",
    ]
  `)
})
