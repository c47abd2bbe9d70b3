import { expect, test } from 'vitest'
import { needOrdinaryUser } from '../support/machine.js'
import { createProject, temporaryFolder } from '../support/project.js'

test('without the rights to install, init prints the exact command and still sets the project up', async (context) => {
  context.skip(process.platform !== 'linux', 'bubblewrap exists only on Linux')
  needOrdinaryUser(context)
  const project = createProject({ '.gitignore': 'node_modules\r\n.env', 'evals/mine.txt': '' })
  const tools = temporaryFolder({ 'apt-get': '#!/bin/sh\nexit 100', sudo: '#!/bin/sh\nexit 1' })
  const run = await project.qaBench(
    ['init'],
    { PATH: tools, BENCHMARK_BROWSER_PATH: '/a/browser' },
    await project.asOrdinaryUser(),
  )

  expect(run.exitCode, run.all).toBe(0)
  expect(run.stdout).toContain(
    'sudo apt-get update -qq && sudo apt-get install -y -qq --no-install-recommends bubblewrap',
  )
  expect(project.read('../../.gitignore')).toBe('node_modules\r\n.env\nresults/\n')
  expect(project.has('evals/test-authoring/orders-api-tests.eval.ts')).toBe(true)
})
