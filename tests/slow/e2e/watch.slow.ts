import { readdirSync, rmSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { agents, createProject, evalFiles } from '../../support/project.js'

test('watch mode reruns just the evals that use a changed file, with every check of each calibration agent', async () => {
  const project = createProject({
    ...evalFiles('plain', { files: { 'key/wrong/guess/ANSWER.txt': 'maybe' } }),
    ...evalFiles('templated', { fixture: { baseTemplate: 'starter' }, files: { 'key/reference/package.json': {} } }),
    ...evalFiles('with-app', { fixture: { baseTemplate: 'starter', qaBench: { app: 'site' } } }),
    'fixtures/templates/starter/package.json': {},
    'fixtures/apps/site/app.json': { start: ['node', 'server.js'] },
    'fixtures/apps/site/source/server.js': '',
  })
  const watching = project.vitest(['watch', 'evals'], { ...agents({ paid: 'true' }), NO_COLOR: '1' })
  onTestFinished(async () => {
    watching.kill()
    await watching
  })
  let output = ''
  watching.all.on('data', (chunk) => {
    output += chunk
  })
  async function after(change) {
    output = ''
    change()
    await expect.poll(() => output, { timeout: 60_000 }).toMatch(/(Waiting|Watching) for file changes/)
    return [...new Set(output.match(/[\w-]+(?=\/noop\/r1)/g))].sort()
  }

  expect(await after(() => {})).toEqual(['plain', 'templated', 'with-app'])
  expect(output).not.toContain('paid')

  expect(await after(() => project.write({ 'fixtures/tasks/plain/key/reference/ANSWER.txt': 'spoilt' }))).toEqual([
    'plain',
  ])
  for (const agent of ['reference', 'noop', 'wrong'])
    expect(output).toMatch(new RegExp(`plain/${agent}/r1.*\n +answered 0.0: not met`))

  expect(await after(() => project.write({ 'fixtures/templates/starter/lib/.hidden': '' }))).toEqual([
    'templated',
    'with-app',
  ])
  expect(await after(() => rmSync(`${project.root}/fixtures/apps/site/source/server.js`))).toEqual(['with-app'])

  expect(await after(() => project.write({ 'fixtures/tasks/plain/fixture.json': '{' }))).toEqual([])
  expect(output).toContain('fixture.json is not readable JSON')
  const mended = { evalId: 'plain', name: 'Plain', mode: 'build', task: 'Answer.' }
  expect(await after(() => project.write({ 'fixtures/tasks/plain/fixture.json': mended }))).toEqual(['plain'])

  expect(readdirSync(`${project.root}/results`)).toHaveLength(5)
})
