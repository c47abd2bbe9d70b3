import { expect, test } from 'vitest'
import { createProject, evalFiles, temporaryFolder } from '../../support/project.js'

test('tests run again only for work or a key that has changed, or when that is asked for', async () => {
  const notes = temporaryFolder({ runs: '' })
  const hidden = (answer) => `import fs from 'node:fs'
import { expect, test } from 'vitest'
test('the answer', () => {
  fs.appendFileSync('${notes}/runs', 'x')
  expect(fs.readFileSync('ANSWER.txt', 'utf8')).toBe('${answer}\\n')
})`
  const project = createProject(
    evalFiles('one', {
      body: `await agent.run()\nawait grade(qa.hiddenTestsPass({ runner: 'vitest' }))`,
      files: { 'key/hidden/a.test.ts': hidden('done') },
    }),
  )
  const env = { BENCHMARK_AGENTS: 'reference', BENCHMARK_SANDBOX: 'none' }
  const after = async (...command) => {
    await project.qaBench(command, env)
    return [project.trials()[0].score, project.read(`${notes}/runs`).length]
  }

  expect(await after('run')).toEqual([1, 1])
  expect(await after('score', 'run')).toEqual([1, 1])
  expect(await after('score', 'run', '--no-cache')).toEqual([1, 2])
  project.write({ 'fixtures/tasks/one/key/hidden/a.test.ts': hidden('other') })
  expect(await after('score', 'run')).toEqual([0, 3])
  project.write({ 'fixtures/tasks/one/key/reference/ANSWER.txt': 'other\n' })
  expect(await after('run')).toEqual([1, 4])
})
