import { mkdtemp, readFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { z } from 'zod'
import { oneLine } from '../../text.js'
import { parseReply, patiently, VendorError } from '../../vendors/failures.js'
import { runClient } from '../../vendors/run-client.js'
import type { Access } from '../../vendors/vendor.js'
import { removeFolder } from '../../workspace/tree.js'
import type { OutageCause } from '../events.js'
import type { AgentSession, Filed, HostedAdapter } from '../service.js'

const CLIENT_VERSION = '0.34.0'
const EFFORTS = ['low', 'medium', 'high', 'max']
const FAILED = ['failed', 'failed_start', 'cancelled']
/** Its own turn is over. Unless it has also marked its task as complete, it may go on. */
const RESTING = ['ready', 'findings', 'incomplete', 'replied', 'sleeping', 'blocked']
const LONGEST_REST_MS = 5 * 60_000
const ONLY_ANSWER = 'Nobody can answer questions. Decide for yourself, and go on.'

// The client exits with 1 whatever went wrong, so only its words tell.
const REFUSALS: [RegExp, OutageCause][] = [
  [/\b40[13]\b|unauthori[sz]ed|invalid api key|not (logged|signed) in/i, 'auth'],
  [/\b429\b|rate limit/i, 'rate-limit'],
  [/\b402\b|quota|out of credits/i, 'quota'],
]

const tally = z.number().optional()
const statusSchema = z.object({
  status: z.string(),
  completed: z.boolean().nullish(),
  latestTurn: z.object({ completedAt: z.string().nullish() }).nullish(),
  progress: z.object({ agents: z.object({ running: tally }).optional() }).nullish(),
  counts: z.object({ bugs: tally, verdicts: tally }).nullish(),
})
const questionSchema = z.object({ pendingInput: z.object({ id: z.string() }).nullish() })
const manifestSchema = z.object({ findings: z.object({ bugs: z.string() }) })
const costSchema = z.object({ totals: z.array(z.object({ currency: z.string(), amount: z.number().min(0) })) })

// Its other fields link to recordings, and would tell the judge who it is.
const given = z.unknown().optional()
const findingSchema = z.object({
  ...{ name: z.string(), summary: given, expected: given, actual: given, reproSteps: given },
  lifecycleStatus: given,
})

/** Momentic's Mo, through its `qa` client. */
export const mo: HostedAdapter = {
  family: 'mo',
  binary: 'qa',
  installHint: `Momentic's qa CLI, version ${CLIENT_VERSION}`,
  hasOwnBrowser: true,
  reportsCost: true,
  credentials: () => [{ kind: 'variable', name: 'MOMENTIC_API_KEY' }],
  findProblem({ model, effort, baseUrl }) {
    if (model) return 'it takes no model.'
    if (baseUrl) return 'it takes no BENCHMARK_MO_BASE_URL.'
    if (effort === undefined || EFFORTS.includes(effort)) return undefined
    return `BENCHMARK_MO_EFFORT is "${effort}", but it takes ${EFFORTS.join(', ')}.`
  },
  service: {
    name: 'mo',
    noun: 'Mo session',
    capsSubagents: true,
    clientVersion: CLIENT_VERSION,
    filing:
      'You have neither submit_bug nor that folder. Your report holds your findings: add each one at once. Use your own browser.',

    async open({ prompt, effort, maxSubagents, dir }, lease, access) {
      const args = [
        ...['start', prompt, '--no-test-cases'],
        ...(effort ? ['--effort', effort] : []),
        ...(maxSubagents ? ['--max-concurrency', String(maxSubagents)] : []),
      ]
      const started = await qa(args, access).catch(async (error: VendorError) => {
        if (error.outage.cause !== 'overload') await lease.drop()
        throw error
      })
      const { sessionId } = parseReply(started, z.object({ sessionId: z.string().min(1) }), 'the output of qa start')
      await lease.note(sessionId)
      return follow(sessionId, dir, access)
    },

    // A session cannot be given a tag, so one whose start gave no id cannot be found.
    async release({ id }, access) {
      if (id === undefined) return 'unknown'
      await patiently(() => qa(['stop', id, '--subagents'], access), access)
      return 'released'
    },
  },
}

function follow(id: string, dir: string, access: Access): AgentSession {
  const ask = async <Schema extends z.ZodType>(args: string[], schema: Schema, signal?: AbortSignal) =>
    parseReply(await qa(args, access, { signal }), schema, `the output of qa ${args[0]}`)
  const say = async (message: string, signal: AbortSignal): Promise<void> => {
    await qa(['send', '--session-id', id, '--wait', '0', message], access, { signal })
  }
  const answered = new Set<string>()
  let activeAt = performance.now()

  async function answerQuestion(signal: AbortSignal): Promise<boolean> {
    const { pendingInput } = await ask(
      ['read', id, '--from', 'start', '--timeout', '0', '--json'],
      questionSchema,
      signal,
    )
    if (pendingInput && !answered.has(pendingInput.id)) {
      await say(ONLY_ANSWER, signal)
      answered.add(pendingInput.id)
    }
    return Boolean(pendingInput)
  }

  return {
    id,
    pollSeconds: 5,
    say,
    async poll(signal) {
      const { status, completed, latestTurn, progress, counts } = await ask(['status', id], statusSchema, signal)
      const hasAsked = (status === 'needs_you' || status === 'blocked') && (await answerQuestion(signal))
      const isResting = RESTING.includes(status) && !hasAsked && latestTurn?.completedAt && !progress?.agents?.running
      const isStuck = status === 'blocked' && isResting && !completed && !counts?.bugs && !counts?.verdicts
      if (FAILED.includes(status) || isStuck)
        throw new VendorError('overload', `Mo's session ${id} is ${status}`, { mayPass: false })
      if (!isResting) activeAt = performance.now()
      const isComplete = completed ?? status === 'ready'
      return { status, isDone: Boolean(isResting) && (isComplete || performance.now() - activeAt > LONGEST_REST_MS) }
    },
    // An export can take minutes, in which it would work on.
    async stop(signal) {
      await qa(['stop', id, '--subagents'], access, { signal })
    },
    async collect(signal) {
      await qa(['report', id, '--output', dir], access, { signal, limitSeconds: 600 })
      return readReport(dir)
    },
    async costUsd() {
      const spend = (await ask(['cost', id], costSchema)).totals.filter(({ currency }) => currency === 'mo_spend')
      return spend.length > 0 ? spend.reduce((sum, { amount }) => sum + amount, 0) : undefined
    },
  }
}

async function readReport(dir: string): Promise<Filed> {
  const read = async <Schema extends z.ZodType>(file: string, schema: Schema): Promise<z.output<Schema>> =>
    parseReply(await readFile(path.resolve(dir, file), 'utf8').catch(() => ''), schema, `Mo's ${path.basename(file)}`)
  const all = await read((await read('report.json', manifestSchema)).findings.bugs, z.array(findingSchema))
  return {
    findings: all.flatMap(({ lifecycleStatus, ...finding }) => (lifecycleStatus === 'DISMISSED' ? [] : finding)),
  }
}

/** Its HOME is empty, so it finds no login and no settings of the user's. */
async function qa(
  args: string[],
  access: Access,
  { signal, limitSeconds = 120 }: { signal?: AbortSignal; limitSeconds?: number } = {},
): Promise<string> {
  const cwd = await mkdtemp(path.join(tmpdir(), 'mo-'))
  try {
    const result = await runClient(access.binary ?? 'qa', args, access, {
      cwd,
      variables: { HOME: cwd },
      limitSeconds,
      signal,
    })
    if (result.kind === 'done') return result.stdout
    const cause = REFUSALS.find(([words]) => words.test(result.problem))?.[1] ?? 'overload'
    throw new VendorError(cause, `qa ${args[0]} failed: ${oneLine(result.problem, 2000)}`)
  } finally {
    await removeFolder(cwd)
  }
}
