import { inject, type TestAPI, type TestContext } from 'vitest'
import { tagsOf } from '../catalog/vocabulary.js'
import { titleOf } from '../store/trial-schema.js'
import { type EvalFixtures, trialTest } from './fixtures.js'

type FixtureDefinition<Value, Context> = (context: Context, use: (value: Value) => Promise<void>) => Promise<void>

type FixtureDefinitions<Added, Context> = {
  [Name in keyof Added]:
    | Added[Name]
    | FixtureDefinition<Added[Name], Context>
    | [FixtureDefinition<Added[Name], Context>, { auto?: boolean; scope?: 'test' | 'file' | 'worker' }]
}

export interface EvalTest<Fixtures> {
  /** Registers one test for each agent and repetition, on the fixture in `fixtures/tasks/<evalId>/`. */
  (evalId: string, body: (context: Fixtures & TestContext) => Promise<void> | void): void
  /** Adds Vitest fixtures, as `test.extend` does. */
  extend<Added extends object>(
    fixtures: FixtureDefinitions<Added, Fixtures & Added & TestContext>,
  ): EvalTest<Fixtures & Added>
}

export const evalTest: EvalTest<EvalFixtures> = evalTestOn(trialTest)

function evalTestOn<Fixtures>(test: TestAPI<EvalFixtures>): EvalTest<Fixtures> {
  function register(evalId: string, body: (context: never) => Promise<void> | void): void {
    const context = inject('qaBench')
    if (!context) throw new Error('evalTest() runs only in evals/**/*.eval.ts, with qaBench() in the Vitest config')
    if (!context.knownEvalIds.includes(evalId)) {
      throw new Error(
        `"${evalId}" is not in the catalogue. It needs fixtures/tasks/${evalId}/fixture.json and its id written out.`,
      )
    }
    followMainProcess()
    const planned = context.evals.find(({ fixture }) => fixture.evalId === evalId)
    if (!planned) return void test.skip(evalId)
    for (const trial of planned.trials) {
      // A test timeout would count the wait for a slot, so each trial keeps its own deadline.
      const options = {
        timeout: 0,
        retry: 0,
        tags: tagsOf(planned.fixture),
        meta: { qaBench: { caseId: trial.caseId } },
      }
      test.concurrent(titleOf(trial), options, body as () => void)
    }
  }
  const extend = (...definitions: unknown[]): EvalTest<never> =>
    evalTestOn(Reflect.apply(test.extend, test, definitions))
  return Object.assign(register, { extend }) as EvalTest<Fixtures>
}

function followMainProcess(): void {
  if (process.listeners('SIGINT').includes(leaveToMainProcess)) return
  // Ctrl-C reaches the whole process group. The main process cancels the run, and trials then end in order.
  for (const signal of ['SIGINT', 'SIGHUP']) process.on(signal, leaveToMainProcess)
  // Agents die with this process, so it must not outlive a main process that was killed.
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'))
}

function leaveToMainProcess(): void {}
