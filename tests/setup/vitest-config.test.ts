import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { setUpVitestConfig } from '../../src/setup/vitest-config.js'
import { createProject, evalFiles, temporaryFolder } from '../support/project.js'

test('an edited config runs its own tests as before, global set-up once, and the evals beside them', async () => {
  const project = createProject({
    ...evalFiles('one', { files: { 'project/red.test.js': 'throw new Error()' } }),
    'vitest.config.ts': `import { defineConfig } from 'vitest/config'

// Ours.
export default defineConfig({
  test: { globals: true, globalSetup: './once.js' },
})
`,
    'once.js': `export default () => console.log('set up')`,
    'own.test.js': `test('has globals', () => expect(1 + 1).toBe(2))`,
  })
  expect(await setUpVitestConfig(project.root)).toContain('Added an "evals" entry')
  expect(await setUpVitestConfig(project.root)).toContain('already')
  expect(readFileSync(`${project.root}/vitest.config.ts`, 'utf8')).toContain('// Ours.')

  const own = await project.vitest(['run'], { NO_COLOR: '1' })
  expect(own.stdout).toMatch(/Test Files +1 passed \(1\)/)
  expect(own.stdout.match(/set up/g)).toHaveLength(1)
  expect((await project.runEvals()).exitCode).toBe(0)
  expect(project.trial('one', 'reference').score).toBe(1)
})

test.each([
  'export default defineConfig(() => ({ test: {} }))',
  'export default mergeConfig(base, { test: {} })',
  'export default { ...base, test: {} }',
  'export default { test: { projects: findProjects() } }',
  'module.exports = { test: {} }',
])('%s is left alone, and the entry is printed', async (source) => {
  const root = temporaryFolder({ 'vitest.config.js': source })
  expect(await setUpVitestConfig(root)).toContain("{ plugins: [qaBench()], test: { name: 'evals' } }")
  expect(readFileSync(`${root}/vitest.config.js`, 'utf8')).toBe(source)
})
