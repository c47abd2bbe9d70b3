import { readFileSync } from 'node:fs'
import { stripVTControlCharacters } from 'node:util'
import type { Fixture } from '../catalog/fixture.js'
import type { Difficulty } from '../catalog/vocabulary.js'
import type { PromptProfile, Settings } from '../config/schema.js'
import { briefOf } from '../hunt/brief.js'
import { decode } from '../text.js'

/** Where the whole log lies, seen from the workspace. Nothing in a prompt differs between trials. */
export const LOG_FILE = '../task/failure.log'

const MAX_LOG_CHARACTERS = 24_000

/** A hunt's budget is its time, so this is out of reach. */
export const HUNT_ITERATIONS = 100_000

const BOUNDARY = 'Work only inside the current folder. Its dependencies are installed already.'

const COACHING = `You are the QA engineer on this project. Nobody can answer questions, so decide for yourself and finish the job.

- Read the project's own documents and existing tests first, and follow their conventions.
- A test is worth something only if it fails when the behaviour is wrong. Assert on outcomes that a user or caller can see.
- Find the cause of a failure before you change anything. If the product is at fault, say so instead of bending the test.
- Never skip, delete or loosen a test to get a green run, and never hide a failure.
- Wait for conditions, not for fixed times. Find elements by role, label or test id.
- Change only what the task needs, and run the tests that you touched, unless the task says not to.
- Report only what you did and saw.`

export function buildPrompt(fixture: Fixture, profile: PromptProfile): string {
  if (fixture.hunt) return briefOf(fixture.task, fixture.hunt)
  const log = fixture.logFile === undefined ? [] : [`Failure log:\n\n${excerpt(decode(readFileSync(fixture.logFile)))}`]
  if (profile === 'raw') return `${[fixture.task, ...log].join('\n\n')}\n`

  const app = fixture.app ? ' The app under test is running at the address in the BASE_URL variable.' : ''
  const frame = [`Mode: ${fixture.mode}`, BOUNDARY + app, `Task:\n\n${fixture.task}`, ...log]
  return `${(profile === 'qa' ? [COACHING, ...frame] : frame).join('\n\n')}\n`
}

export function iterationBudget(difficulty: Difficulty, settings: Settings): number {
  if (settings.maxIterationsPolicy === 'static') return settings.maxIterations
  return {
    low: settings.maxIterationsLow,
    medium: settings.maxIterationsMedium,
    high: settings.maxIterationsHigh,
    ultra: settings.maxIterationsUltra,
    max: settings.maxIterationsMax,
    unknown: settings.maxIterations,
  }[difficulty]
}

/** A runner puts its verdict at the end of a log, so a long one loses its middle. */
function excerpt(rawLog: string): string {
  const log = stripVTControlCharacters(rawLog).replaceAll('\r\n', '\n').trimEnd()
  if (log.length <= MAX_LOG_CHARACTERS) return log
  const half = MAX_LOG_CHARACTERS / 2
  const note = `[${log.length - MAX_LOG_CHARACTERS} characters left out; the whole log is in ${LOG_FILE}]`
  return `${log.slice(0, half)}\n${note}\n${log.slice(-half)}`
}
