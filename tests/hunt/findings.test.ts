import path from 'node:path'
import fc from 'fast-check'
import fs from 'fs-extra'
import { expect, test } from 'vitest'
import { duration } from '../../src/config/fields.js'
import { inWords } from '../../src/hunt/brief.js'
import { MOST_FINDINGS, readFindings } from '../../src/hunt/findings.js'
import { Inbox } from '../../src/hunt/inbox.js'
import { Redactor } from '../../src/sandbox/redact.js'
import { bugReportSchema } from '../../src/store/hunt-schema.js'
import { textFile, textOf } from '../../src/workspace/tree.js'
import { temporaryFolder, writeFiles } from '../support/project.js'
import { reportOf } from '../support/tiny-hunt.js'

const REPORT = reportOf('The total is wrong')
const read = (files) => readFindings(new Map(Object.entries(files).map(([file, text]) => [file, textFile(text)])))

test.for([
  ['as it should be', JSON.stringify(REPORT)],
  ['with a byte order mark and Windows line ends', `\uFEFF${JSON.stringify(REPORT, null, 2).replaceAll('\n', '\r\n')}`],
  ['as the arguments of the tool', JSON.stringify({ id: 'total', bug: REPORT })],
  ['with its one step as a string', JSON.stringify({ ...REPORT, reproSteps: REPORT.reproSteps[0] })],
])('a finding saved %s is read, with the script beside it', ([, text]) => {
  expect(read({ 'findings/total.json': text, 'findings/total.spec.ts': '', 'notes.json': text }).findings).toEqual([
    { id: 'total', report: REPORT, isReadable: true, script: 'findings/total.spec.ts' },
  ])
})

test('a reproduction inside a report beats the file beside it', () => {
  const report = JSON.stringify({ ...REPORT, reproduction: 'test(inside)' })
  const { findings, workspace } = read({ 'findings/a.json': report, 'findings/a.spec.ts': 'beside' })

  expect(textOf(workspace, findings[0].script)).toBe('test(inside)')
})

test.for([
  ['findings/a.spec.ts', 'findings/a.spec.ts'],
  ['./tests/other.spec.ts', 'tests/other.spec.ts'],
  ['Run the test, which imports a file.', 'findings/a.spec.ts'],
])('"%s" as a reproduction is no source, and overwrites no script', ([reproduction, script]) => {
  const report = JSON.stringify({ ...REPORT, reproduction })
  const { findings, workspace } = read({
    'findings/a.json': report,
    'findings/a.spec.ts': 'own',
    'tests/other.spec.ts': 'own',
  })

  expect([findings[0].script, textOf(workspace, script)]).toEqual([script, 'own'])
})

test('any content of a report file gives one finding that can be stored', () => {
  const fields = fc.dictionary(fc.constantFrom('bug', 'reproduction', ...Object.keys(REPORT)), fc.jsonValue())
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.json(), fields.map(JSON.stringify)), (text) => {
      const [{ report }, ...others] = read({ 'findings/a.json': text }).findings
      expect(bugReportSchema.parse(report).name).not.toBe('')
      expect(others).toEqual([])
    }),
    { seed: 1 },
  )
})

function openInbox(secrets = []) {
  const dir = temporaryFolder({ 'project/README.md': '' })
  const [workspace, copy] = [path.join(dir, 'project'), path.join(dir, 'findings.json')]
  return {
    workspace,
    inbox: new Inbox(workspace, copy, new Redactor(secrets)),
    saved: () => fs.readJsonSync(copy).bugs,
  }
}

test('a finding is on disk, without secrets, before its tool call is answered', async () => {
  const { inbox, saved } = openInbox(['sk-made-up-secret-1234'])

  await inbox.submit('total', { ...REPORT, actual: 'sk-made-up-secret-1234' }, 'test(script)')

  expect(saved()).toMatchObject([{ id: 'total', atMs: expect.any(Number), reproduction: 'test(script)' }])
  expect(JSON.stringify(saved())).not.toContain('made-up-secret')
})

test('of a file and a tool call with one id, the later counts', async () => {
  const { inbox, saved, workspace } = openInbox()
  const names = () => saved().map(({ bug }) => bug.name)

  writeFiles(workspace, { 'findings/a.json': reportOf('first'), 'findings/b.json': reportOf('withdrawn') })
  await inbox.submit('a', reportOf('second'))
  expect([await inbox.remove('b'), await inbox.remove('c')]).toEqual([true, false])
  expect(names()).toEqual(['second'])

  writeFiles(workspace, { 'findings/a.json': reportOf('the third') })
  await inbox.stop()
  expect(names()).toEqual(['the third'])
})

test('a link among the findings is not followed', async () => {
  const { inbox, saved, workspace } = openInbox()
  fs.ensureSymlinkSync(path.join(temporaryFolder({ 'a.json': REPORT }), 'a.json'), `${workspace}/findings/a.json`)

  await inbox.stop()

  expect(saved()).toEqual([])
})

test('a full inbox refuses a new finding, and still takes a better version of an old one', async () => {
  const { inbox, workspace } = openInbox()
  const files = Array.from({ length: MOST_FINDINGS }, (_, index) => [`findings/${index}.json`, REPORT])
  writeFiles(workspace, Object.fromEntries(files))

  expect([await inbox.submit('new', REPORT), await inbox.submit('7', REPORT)]).toEqual([false, true])
})

test('a time limit needs its unit, and reads back as the brief words it', () => {
  const secondsIn = (text) => duration(2).safeParse(text).data

  expect(['30m', ' 30 MIN ', '0.5h', '1h 30m', '90s'].map(secondsIn)).toEqual([1800, 1800, 1800, 5400, 90])
  for (const text of ['30', '', '0s', '-5m', '3h', '500ms', '1,5h', 'soon'])
    expect(secondsIn(text), text).toBeUndefined()
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 7200 }), (seconds) => secondsIn(inWords(seconds)) === seconds),
    { seed: 1 },
  )
})
