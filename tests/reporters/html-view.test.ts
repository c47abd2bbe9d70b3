import { existsSync, readFileSync, utimesSync } from 'node:fs'
import { expect, test } from 'vitest'
import { writeReports } from '../../reporters/files.js'
import { configWith, createProject } from '../support/project.js'
import { reportOf } from '../support/records.js'

test('view finds the newest or the named report, and opens it where there is a browser', async () => {
  const project = createProject({
    'vitest.config.ts': configWith("qaBench({ resultsDir: 'out' })"),
    browser: '#!/bin/sh\necho "$1" > "$0.tmp" && mv "$0.tmp" "$0.log"\n',
  })
  const pageOf = (runId) => `${project.root}/out/${runId}/report.html`
  for (const runId of ['a-new', 'b-old']) await writeReports(`${project.root}/out/${runId}`, reportOf([{}]))
  utimesSync(pageOf('b-old'), 1, 1)

  // Elsewhere the system's own browser would open.
  const isLinux = process.platform === 'linux'
  const [newest, named, missing] = await Promise.all([
    project.qaBench(['view'], { CI: '1' }),
    project.qaBench(['view', 'b-old'], isLinux ? { BROWSER: `${project.root}/browser` } : { CI: '1' }),
    project.qaBench(['view', 'nope'], { CI: '1' }),
  ])
  expect(newest).toMatchObject({ exitCode: 0, stdout: pageOf('a-new'), stderr: expect.stringContaining('No browser') })
  expect(named.stdout).toBe(pageOf('b-old'))
  expect(missing).toMatchObject({
    exitCode: 1,
    stderr: 'qa-bench: There is no report.html for the run "nope" in out. Runs that have one: a-new, b-old.',
  })
  if (!isLinux) return
  await expect.poll(() => existsSync(`${project.root}/browser.log`), { timeout: 20_000 }).toBe(true)
  expect(readFileSync(`${project.root}/browser.log`, 'utf8')).toBe(`${pageOf('b-old')}\n`)
})
