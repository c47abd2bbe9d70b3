import { existsSync } from 'node:fs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { settingsSchema } from '../../src/config/schema.js'
import { afterRun } from '../../src/plugin/after-run.js'
import { startDashboard } from '../support/dashboard.js'
import { temporaryFolder } from '../support/project.js'
import { reportOf } from '../support/records.js'

test.each([
  { occasion: 'asked', interrupted: false, statuses: ['failed'], sent: 1 },
  { occasion: 'asked', interrupted: true, statuses: ['note'], sent: 0 },
  { occasion: 'watch', interrupted: false, statuses: [], sent: 0 },
])(
  '$occasion, interrupted $interrupted: gates $statuses and $sent uploads',
  async ({ occasion, interrupted, statuses, sent }) => {
    const [dashboard, runDir] = [await startDashboard(), temporaryFolder()]
    vi.stubEnv('GITHUB_STEP_SUMMARY', `${runDir}/step.md`)
    onTestFinished(() => void vi.unstubAllEnvs())
    const settings = settingsSchema.parse({
      ...{ minScore: 0.5, deepevalExport: true, supatestEvalDashboardUpload: true },
      ...{ supatestEvalDashboardUrl: dashboard.url, supatestEvalDashboardApiKey: 'made-up' },
    })
    const run = { plan: { occasion, config: { settings } }, execution: { runDir, secrets: [] } }
    const { report, publish } = await afterRun(run, reportOf([{ score: 0 }]), interrupted)

    expect(report.gates.map(({ status }) => status)).toEqual(statuses)
    expect(await publish({ print() {} })).toHaveLength(sent)
    expect(dashboard.requests).toHaveLength(sent)
    const written = ['scores.csv', 'deepeval.json', 'step.md'].map((name) => existsSync(`${runDir}/${name}`))
    expect(written).toEqual([true, sent === 1, occasion !== 'watch'])
  },
)
