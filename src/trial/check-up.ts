import { randomUUID } from 'node:crypto'
import { mkdtemp, readFile } from 'node:fs/promises'
import path from 'node:path'
import type { CommandAgent } from '../agents/agent.js'
import type { Desk } from '../run/desk.js'
import { Cell } from '../sandbox/cell.js'
import type { Host } from '../sandbox/host.js'
import type { Observation } from '../store/observation-schema.js'
import { caseFiles } from '../store/run-folder.js'
import { oneLine } from '../text.js'
import { readTree, textFile, textOf, writeTree } from '../workspace/tree.js'
import { attempt } from './attempt.js'

const TASK =
  'Run the shell command "sh probe.sh" in the current folder. Then create the file hello.txt there, holding the word hello.'

export interface CheckUp {
  problems: string[]
  observation: Observation
}

/** Has an agent write a file and run a command, as in a trial. A CLI can exit with 0 while every one of its tools is broken. */
export async function checkUp(
  agent: CommandAgent,
  host: Host,
  desk: Desk,
  timeoutSeconds: number,
  signal: AbortSignal,
): Promise<CheckUp> {
  const cell = await Cell.create(host)
  const logDir = await mkdtemp(path.join(host.scratchDir, 'logs'))
  const files = caseFiles(logDir, 'doctor')
  await writeTree(files.dir, new Map())
  // The proof is in no file that the agent could read and copy from.
  const proof = randomUUID()
  await writeTree(cell.outside('project'), new Map([['probe.sh', textFile('echo "$PROBE_VALUE" > probe.out\n')]]))

  const assignment = {
    fixture: { task: TASK, mode: 'build', difficulty: 'low' },
    prompt: TASK,
    seed: 1,
    maxIterations: 20,
  } as const
  const setting = { desk, cell, signal, logs: files, sessionId: 'doctor', deadlineMs: timeoutSeconds * 1000 }
  const { ended, observation } = await attempt(agent, assignment, { ...setting, testVariables: { PROBE_VALUE: proof } })
  const left = await readTree(cell.outside('project'), { unlock: true })

  const { outcome } = observation
  if (outcome.kind === 'outage')
    return { observation, problems: [`its provider failed (${outcome.cause}): ${outcome.message}`] }
  const problems = [
    ...(ended.kind === 'exited' ? [] : [`it did not finish within ${timeoutSeconds} s`]),
    ...(textOf(left, 'probe.out')?.includes(proof) ? [] : ['it could not run a command']),
    ...(/hello/i.test(textOf(left, 'hello.txt') ?? '') ? [] : ['it could not write a file']),
  ]
  if (problems.length === 0) return { observation, problems }
  const lastWords =
    outcome.kind === 'error' ? outcome.message : oneLine((await readFile(files.stderr, 'utf8')).slice(-400))
  return { observation, problems: [...problems, ...(lastWords ? [`it said: ${lastWords}`] : [])] }
}
