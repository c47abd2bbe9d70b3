import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { createCodexReader } from '../../src/agents/adapters/codex-reader.js'
import { createGenericReader } from '../../src/agents/generic-reader.js'
import { BUILT_IN_ADAPTERS } from '../../src/agents/registry.js'
import { temporaryFolder } from '../support/project.js'
import { buckets, readWritten } from './written-stream.js'

const FOLDER = path.join(import.meta.dirname, 'recordings')
const textOf = (file) => (existsSync(path.join(FOLDER, file)) ? readFileSync(path.join(FOLDER, file), 'utf8') : '')

const RECORDINGS = readdirSync(FOLDER)
  .filter((file) => file.endsWith('.ndjson'))
  .map((file) => {
    const beside = (suffix) => textOf(file.replace('.ndjson', suffix))
    const truth = JSON.parse(beside('.expected.json'))
    return { ...truth, name: `${truth.cli} ${truth.case}`, stdout: textOf(file), stderr: beside('.stderr.txt') }
  })
const named = (name) => RECORDINGS.find((recording) => recording.name === name)
const readerOf = (cli) => BUILT_IN_ADAPTERS.find(({ family }) => family === cli).createReader()

function replay({ cli, stdout, stderr, exit }, { reader = readerOf(cli), files = {} } = {}) {
  return readWritten(reader, [stdout], { exitCode: exit.sigtermSent ? null : exit.code, stderr, files })
}

function bucketsOf(...totals) {
  const sum = (field) => totals.reduce((all, each) => all + each[field], 0)
  return buckets(sum('inputUncached'), sum('cacheRead'), sum('cacheWrite'), sum('outputTotal'))
}

const OUTCOMES = [
  [/401/, { kind: 'outage', cause: 'auth' }],
  [/429(?!-recover)/, { kind: 'outage', cause: 'rate-limit' }],
  [/noserver/, { kind: 'outage', cause: 'network' }],
  [/(claude|gemini) maxturns/, { kind: 'iteration-limit' }],
  [/sigterm|nogit|root-skip|untrusted/, { kind: 'unknown' }],
  [/./, { kind: 'completed' }],
]

/** Where standard output cannot give the true totals, and what it gives instead. */
const SHORT_OF_TRUTH = {
  'codex 429-midrun': null,
  'codex sigterm': null,
  'codex sigterm-group': null,
  'codex sigterm-model': null,
  'gemini sigterm': null,
  'gemini sigterm-group': null,
  'codex subagent': { ...buckets(2507, 5700, 157, 124), partial: true },
  'opencode subagent': { ...buckets(2507, 5700, 0, 124), partial: true },
  // Without partial messages, each reply says that it has one output token.
  'claude sigterm': { ...buckets(2103, 1300, 113, 2), partial: true },
  'claude sigterm-group': { ...buckets(2103, 1300, 113, 2), partial: true },
  'claude sigterm-model': { ...buckets(1001, 100, 51, 1), partial: true },
  'opencode sigterm': { ...buckets(1001, 100, 0, 32), partial: true },
  'opencode sigterm-group': { ...buckets(1001, 100, 0, 32), partial: true },
  // Codex prints the total of a resumed thread. A trial's HOME starts empty, so its threads are all its own.
  'codex resume-2': { ...bucketsOf(named('codex resume-1').totals, named('codex resume-2').totals), partial: false },
}

function usageDue({ name, cli, totals, sideTotals, exit }) {
  if (name in SHORT_OF_TRUTH) return SHORT_OF_TRUTH[name]
  if (totals.requests === 0) return null
  // OpenCode never prints its request for a title, which the adapter prevents.
  return { ...bucketsOf(totals, ...(cli === 'opencode' ? [] : [sideTotals])), partial: exit.sigtermSent }
}

test('no recording is overlooked', () => {
  expect(RECORDINGS).toHaveLength(readdirSync(FOLDER).filter((file) => file.endsWith('.expected.json')).length)
  expect(Object.keys(SHORT_OF_TRUTH).filter((name) => !named(name))).toEqual([])
})

test.for(RECORDINGS)('$name gives its true totals and outcome, also as a custom command', async (recording) => {
  const reading = await replay(recording)
  const due = usageDue(recording)
  expect(reading.usage).toEqual(due && expect.objectContaining(due))
  expect(reading.outcome).toMatchObject(OUTCOMES.find(([name]) => name.test(recording.name))[1])
  expect(reading.malformedLines).toBe(0)
  if (recording.finalText) {
    expect(reading.events.findLast(({ type, nested }) => type === 'message' && !nested).text).toBe(recording.finalText)
  }
  expect(await replay(recording, { reader: createGenericReader() })).toEqual(reading)
})

test.for([
  ['codex', ['shell', 'shell', 'shell', 'write', 'write'], ['ok', 'error', 'ok', 'ok', 'ok'], 127],
  ['claude', ['shell', 'shell', 'read', 'write', 'write'], ['ok', 'error', 'ok', 'ok', 'ok'], 127],
  ['gemini', ['shell', 'shell', 'read', 'write', 'write'], ['unknown', 'unknown', 'ok', 'ok', 'ok'], undefined],
  ['opencode', ['shell', 'shell', 'read', 'write', 'write'], ['ok', 'error', 'ok', 'ok', 'ok'], 127],
])('the tool calls of %s come once each, with their results', async ([cli, kinds, statuses, exitCode]) => {
  const { events } = await replay(named(`${cli} success`))
  const [calls, results] = ['tool-call', 'tool-result'].map((type) => events.filter((event) => event.type === type))
  expect(calls.map(({ kind }) => kind)).toEqual(kinds)
  expect(calls[0].command).toContain('echo hello-from-shell')
  expect(calls.slice(3).map(({ paths }) => paths.map((file) => path.basename(file)))).toEqual([
    ['out.txt'],
    ['notes.txt'],
  ])
  expect(results.map(({ id }) => id)).toEqual(calls.map(({ id }) => id))
  expect(results.map(({ status }) => status)).toEqual(statuses)
  expect(results[0].output).toContain('hello-from-shell')
  expect(results[1].exitCode).toBe(exitCode)
  expect(events.filter(({ type }) => type === 'turn')).toHaveLength(cli === 'codex' ? 0 : 6)
})

test.for([
  ['claude noperms', 3],
  ['gemini noperms', 4],
])('%s has %i denials', async ([name, count]) => {
  expect((await replay(named(name))).events.filter(({ status }) => status === 'denied')).toHaveLength(count)
})

test.for([
  ['claude success', 0.03503925, 'claude-sonnet-4-6'],
  ['claude unknownmodel', null, expect.any(String)],
  ['opencode success', 0.033273, undefined],
  ['gemini defaultmodel', null, 'gemini-3.1-pro-preview-customtools'],
  ['codex success', null, undefined],
])('%s has the cost %s', async ([name, cost, modelDue]) => {
  const { usage, model } = await replay(named(name))
  expect(usage.costUsd).toEqual(cost && expect.closeTo(cost, 9))
  expect(model).toEqual(modelDue)
})

test.for(['codex', 'claude', 'gemini', 'opencode'])('a command that resumes %s counts both runs once', async (cli) => {
  const [first, second] = [1, 2].map((number) => named(`${cli} resume-${number}`))
  const { usage } = await replay({ ...second, stdout: first.stdout + second.stdout })
  expect(usage).toMatchObject({ ...bucketsOf(first.totals, second.totals), partial: false })
})

test('a stream that is cut anywhere never counts too much, and never passes a short count as whole', async () => {
  const recordings = ['codex', 'claude', 'gemini', 'opencode'].map((cli) => named(`${cli} success`))
  const cuts = fc.tuple(fc.constantFrom(...recordings, named('claude oneline')), fc.integer({ min: 0, max: 999 }))
  const property = fc.asyncProperty(cuts, async ([recording, share]) => {
    const stdout = recording.stdout.slice(0, (recording.stdout.length * share) / 1000)
    const { usage, outcome } = await replay({ ...recording, stdout, exit: { sigtermSent: true } })
    expect(outcome.kind).toBe('unknown')
    expect(usage?.partial).not.toBe(false)
    for (const [bucket, count] of Object.entries(bucketsOf(recording.totals))) {
      expect(usage?.[bucket] ?? 0).toBeLessThanOrEqual(count)
    }
  })
  await fc.assert(property, { seed: 1, numRuns: 60 })
})

describe("Codex's session files", () => {
  const recording = named('codex subagent')
  const rolloutsIn = (folder) =>
    Object.fromEntries(
      readdirSync(path.join(FOLDER, 'codex-rollouts')).map((file) => [
        `${folder}/2026/12/25/${file}`,
        textOf(`codex-rollouts/${file}`),
      ]),
    )
  const files = rolloutsIn('home/.codex/sessions')

  test('add the sub-agent', async () => {
    const { usage } = await replay(recording, { files })
    expect(usage).toMatchObject({ ...bucketsOf(recording.totals), partial: false })
  })

  test('give what was used before a kill', async () => {
    const stdout = recording.stdout.split('\n').slice(0, 2).join('\n')
    const { usage } = await replay({ ...recording, stdout, exit: { sigtermSent: true } }, { files })
    expect(usage).toMatchObject({ ...bucketsOf(recording.totals), partial: true })
  })

  test('cannot lower what was printed', async () => {
    const lowered = Object.entries(files).map(([file, text]) => [
      file,
      text.replace('"input_tokens":8364', '"input_tokens":6000'),
    ])
    const { usage } = await replay(recording, { files: Object.fromEntries(lowered) })
    expect(usage).toMatchObject(bucketsOf(recording.totals))
  })

  test.for(['.codex', '.codex/sessions', '.codex/sessions/2026'])('are not read through a link at %s', async (link) => {
    const elsewhere = temporaryFolder(rolloutsIn('.codex/sessions'))
    const home = temporaryFolder({ [`${path.dirname(link)}/file`]: '' })
    symlinkSync(path.join(elsewhere, link), path.join(home, link))
    const usageIn = async (folder) =>
      (await createCodexReader().finish({ exitCode: null, stderr: '', home: folder, runDir: folder })).usage
    expect(await usageIn(elsewhere)).not.toBeNull()
    expect(await usageIn(home)).toBeNull()
  })
})
