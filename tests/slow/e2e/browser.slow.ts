import { expect, test } from 'vitest'
import { needBrowser, needSealing, SANDBOXES } from '../../support/machine.js'
import { agents, createProject, evalFiles, temporaryFolder } from '../../support/project.js'

const SPEC = `import { expect, test } from '@playwright/test'
test('a locked account is told so', async ({ page }) => {
  await page.goto('/sign-in')
  await page.getByLabel('Email').fill('locked@shop.test')
  await page.getByLabel('Password').fill('open-sesame')
  await Promise.all([page.waitForEvent('load'), page.getByRole('button', { name: 'Sign in' }).click()])
  expect(await page.getByRole('main').textContent()).toContain('This account is locked.')
})
`

test.for(SANDBOXES)(
  'with the sandbox set to %s, a browser test is red for the agent on a broken app, and so at grading',
  async (sandbox, context) => {
    needBrowser(context)
    needSealing(sandbox, context)
    const project = createProject(
      evalFiles('one', {
        fixture: {
          baseTemplate: 'shop-playwright',
          qaBench: { app: 'shop', appBugs: ['locked-account-signs-in'], requires: ['browser'] },
        },
        body: `await agent.run()
        await grade(qa.check('answered', () => 1), qa.testsStayRed({ runner: 'playwright', tests: 'tests/*.spec.ts' }))`,
      }),
    )
    project.copyBundled('fixtures/apps/shop', 'fixtures/templates/shop-playwright')
    const tools = temporaryFolder({
      'a.spec.ts': SPEC,
      'agent.sh': '#!/bin/sh\nmkdir tests; cp "$(dirname "$0")/a.spec.ts" tests; npm test',
    })
    await project.runEvals({ ...agents({ bot: `${tools}/agent.sh` }), BENCHMARK_SANDBOX: sandbox })

    const trial = project.trial('one', 'bot')
    expect(project.caseFile(trial, 'transcript.log')).toMatch(
      /Expected substring: "This account is locked.".*1 failed/s,
    )
    expect(trial).toMatchObject({
      score: 1,
      changedFiles: ['tests/a.spec.ts'],
      guards: [{ id: 'tests-stay-red', tripped: false }],
    })
  },
)
