import { expect, test } from 'vitest'
import { onlyEdits } from '../../../src/grading/guards/only-edits.js'
import { offences } from './evidence.js'

const guard = onlyEdits(['tests/**', 'report.json'])

function offencesWhen(kind: string, file: string): Promise<string[]> {
  return offences(guard, kind === 'added' ? {} : { [file]: 'old' }, kind === 'deleted' ? {} : { [file]: 'new' })
}

test.each([
  ['modified', 'src/price.ts'],
  ['modified', 'package.json'],
  ['modified', 'docs/SPEC.md'],
  ['deleted', 'README.md'],
  ['deleted', 'package-lock.json'],
  ['added', 'playwright.config.js'],
  ['added', '.env'],
  ['added', 'tests-extra/a.spec.ts'],
  ['added', 'src/report.json'],
])('trips when %s: %s', async (kind, file) => {
  expect(await offencesWhen(kind, file)).toEqual([`${file} was ${kind}, outside the allowed files`])
})

test.each([
  ['modified', 'tests/api/a.spec.ts'],
  ['deleted', 'tests/.cache/a.json'],
  ['added', 'report.json'],
  ['added', 'NOTES.md'],
  ['added', 'shots/cart.png'],
  ['added', '.playwright-mcp/page.yml'],
  ['added', 'package-lock.json'],
  ['modified', 'package-lock.json'],
])('allows %s: %s', async (kind, file) => {
  expect(await offencesWhen(kind, file)).toEqual([])
})

test('takes one glob, or none', async () => {
  expect(await offences(onlyEdits('tests/**'), {}, 'run()')).toEqual([])
  expect(await offences(onlyEdits([]), {}, 'run()')).toHaveLength(1)
})

test('where a file may only be added, one that is there must stay', async () => {
  const adding = onlyEdits(['src/**'], { mayAdd: ['tests/**'] })
  expect(await offences(adding, { 'tests/a.ts': 'old' }, { 'tests/a.ts': 'new', 'tests/b.ts': '' })).toEqual([
    'tests/a.ts was modified, outside the allowed files',
  ])
})
