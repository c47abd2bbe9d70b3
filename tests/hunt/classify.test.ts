import fc from 'fast-check'
import { expect, test } from 'vitest'
import { classify } from '../../src/hunt/classify.js'
import { countFindings } from '../../src/scoring/hunt-score.js'
import { reportOf } from '../support/tiny-hunt.js'

const [SMALL, LARGE] = [1, 5].map((severity) => ({ ...reportOf(`bug ${severity}`), id: `bug-${severity}`, severity }))
const INTENDED = { ...reportOf('intended'), reason: 'It is meant so.' }
const LABELS = { bugs: [SMALL, LARGE], invalid: [INTENDED], elsewhere: [] }

const findingsFor = (said) =>
  said.map((_, index) => ({
    ...reportOf('a finding'),
    id: `f${index}`,
    atMs: index,
    verdict: 'unmatched',
    by: 'judge',
  }))
const verdictsOn = (...said) => classify(findingsFor(said), said, LABELS).map(({ verdict }) => verdict)

test('a finding is correct, incorrect or unmatched by its label, and the label gives the severity', () => {
  const said = [{ label: LARGE }, { label: INTENDED }, {}, { sameAs: 0 }]
  const reports = classify(findingsFor(said), said, LABELS)

  expect(countFindings(reports, { bugCount: 2 })).toEqual({
    ...{ findings: 4, correct: 1, incorrect: 1, unmatched: 1, duplicates: 1, outsideArea: 0 },
    ...{ precision: 0.5, recall: 0.5, severityScore: 3 },
  })
})

test('a label that the judge uses twice counts once', () => {
  expect(verdictsOn({ label: SMALL }, { label: SMALL })).toEqual(['correct', 'duplicate'])
  expect(verdictsOn({ label: INTENDED }, { label: INTENDED })).toEqual(['incorrect', 'duplicate'])
})

test('a circle of duplicates is one group, led by its earliest finding', () => {
  expect(verdictsOn({ sameAs: 1 }, { sameAs: 2 }, { sameAs: 0, label: SMALL })).toEqual([
    'correct',
    'duplicate',
    'duplicate',
  ])
})

test('findings with different labels stay apart though the judge calls them the same', () => {
  expect(verdictsOn({ label: SMALL }, { label: LARGE, sameAs: 0 })).toEqual(['correct', 'correct'])
})

test('words about a bug that a script has earned are a duplicate', () => {
  const [replayed, worded] = findingsFor([1, 2])
  const earned = { ...replayed, by: 'replay', verdict: 'correct', bug: { id: LARGE.id, title: '', severity: 5 } }

  expect(classify([earned, worded], [{ label: LARGE }], LABELS)).toMatchObject([earned, { verdict: 'duplicate' }])
})

test('a match in another area is in no metric, nor are its repeats', () => {
  const said = [{}, { sameAs: 0 }]
  const findings = findingsFor(said)
  const reports = classify(findings, said, LABELS, new Set([findings[0]]))

  expect(countFindings(reports, { bugCount: 2 })).toMatchObject({ findings: 0, outsideArea: 2, severityScore: 0 })
})

test('whatever the judge says, each label that it named is used exactly once, and judging again changes nothing', () => {
  const answers = fc.integer({ min: 1, max: 8 }).chain((length) => {
    const sameAs = fc.option(fc.nat(length - 1), { nil: undefined, freq: 2 })
    const label = fc.constantFrom(undefined, SMALL, LARGE, INTENDED)
    return fc.array(fc.record({ sameAs, label }), { minLength: length, maxLength: length })
  })
  fc.assert(
    fc.property(answers, (said) => {
      const reports = classify(findingsFor(said), said, LABELS)
      const named = (label) => (said.some((each) => each.label === label) ? 1 : 0)
      for (const label of LABELS.bugs)
        expect(reports.filter(({ bug }) => bug?.id === label.id)).toHaveLength(named(label))
      expect(countFindings(reports, { bugCount: 2 })).toMatchObject({
        findings: said.length,
        incorrect: named(INTENDED),
      })
      expect(classify(reports, said, LABELS)).toEqual(reports)
    }),
    { seed: 1 },
  )
})
