import type { CommandAgent } from '../agents/agent.js'
import { loadApp } from '../apps/app.js'
import { withApp } from '../apps/start.js'
import { testVariables } from '../grading/runners/run-tests.js'
import { declaredDependencies } from '../workspace/dependencies.js'
import { type Attempt, attempt } from './attempt.js'
import type { Stage } from './perform.js'

export async function attemptWithApp(
  agent: CommandAgent,
  { planned, trial, facilities, cell, before }: Stage,
): Promise<Attempt> {
  const { fixture, prompt } = planned
  const { host, timeoutSeconds } = facilities.execution
  await facilities.install(cell, declaredDependencies(before), 'agent')

  const assignment = { fixture, prompt, seed: trial.seed, maxIterations: trial.maxIterations }
  const setting = { ...facilities.attemptSetting(cell), deadlineMs: timeoutSeconds * 1000 }
  const run = (appUrl?: string): Promise<Attempt> =>
    attempt(agent, assignment, { ...setting, testVariables: testVariables(host, appUrl) })
  if (!fixture.app) return run()
  return withApp(host, await loadApp(fixture.app.dir, fixture.app.bugs), facilities.signal, ({ url }) => run(url))
}
