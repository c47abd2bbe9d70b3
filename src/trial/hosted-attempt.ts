import { appendFile, rm, writeFile } from 'node:fs/promises'
import type { CommandAgent } from '../agents/agent.js'
import type { AgentService, AgentSession, Filed, HuntOrder } from '../agents/service.js'
import { MOST_FINDINGS, reportFile } from '../hunt/findings.js'
import type { Inbox } from '../hunt/inbox.js'
import type { Ending } from '../sandbox/launch.js'
import { Redactor } from '../sandbox/redact.js'
import { writeAtomically } from '../store/run-folder.js'
import { type Outage, patiently, VendorError } from '../vendors/failures.js'
import { type Lessor, withLease } from '../vendors/leases.js'
import type { Attempt, AttemptSetting } from './attempt.js'
import { followToEnd } from './hosted-session.js'
import type { Stage } from './perform.js'

/** One agent's hunt, wherever it works. */
export interface Outing
  extends Pick<HuntOrder, 'prompt' | 'origins'>,
    Pick<AttemptSetting, 'deadlineMs' | 'afterwards'> {
  inbox: Inbox
}

/** Has an agent hunt at its vendor. When this returns, its session is released, and its findings are in the workspace. */
export async function attemptAtVendor(
  agent: CommandAgent,
  lessor: Lessor & { vendor: AgentService },
  { prompt, origins, deadlineMs, afterwards, inbox }: Outing,
  { facilities, cell }: Stage,
): Promise<Attempt> {
  const { desk, logs, sessionId, signal } = facilities.attemptSetting(cell)
  const { hosting, secrets, preventCheating } = facilities.execution
  const redactor = new Redactor(secrets)
  // The transcript is in the form of a custom command's output.
  const log = (line: object): Promise<void> => appendFile(logs.transcript, `${redactor.text(JSON.stringify(line))}\n`)
  let written: string[] = []
  const file = async (filed: Filed | undefined): Promise<void> => {
    if (!filed) return
    const reports = filed.findings
      .slice(0, 10 * MOST_FINDINGS)
      .map((each, index) => reportFile(`${index + 1}`, Object(each)))
    for (const name of written.slice(reports.length)) await rm(cell.outside('project', name))
    for (const [name, entry] of reports)
      if (entry.type === 'file') await writeAtomically(cell.outside('project', name), entry.content.toString())
    written = reports.map(([name]) => name)
    await inbox.recordCoverage({ areasExplored: filed.areasExplored ?? [], limitations: filed.limitations ?? [] })
  }
  await Promise.all([
    writeFile(logs.transcript, ''),
    writeFile(logs.stderr, ''),
    cell.makeFolders('home', 'run', 'tmp'),
  ])

  const { effort, maxSubagents } = agent
  const order = { prompt, origins, effort, maxSubagents, allowWeb: !preventCheating, dir: cell.outside('tmp') }
  let session: AgentSession | undefined
  let ended: Ending | undefined
  let [durationMs, outage] = [0, undefined as Outage | undefined]
  try {
    await withLease(hosting.leases, lessor, async (lease) => {
      signal.throwIfAborted()
      // Ctrl-C waits for this: a session whose making was cut short could appear after its release.
      const opened = await lessor.vendor.open(order, lease, lessor.access)
      session = opened
      inbox.start()
      await log({ type: 'session', session: opened.id })
      const onEnd = (): void => {
        durationMs = Math.min(inbox.elapsedMs, deadlineMs)
      }
      const how = await followToEnd(opened, { deadlineMs, signal, access: lessor.access, log, file, onEnd })
      ended = how === 'done' ? { kind: 'exited', exitCode: 0, durationMs } : { kind: 'timed-out', durationMs }
    })
  } catch (error) {
    if (error instanceof VendorError) outage = error.outage
    else if (!signal.aborted) throw error
  }
  ended ??= signal.aborted ? { kind: 'stopped', durationMs } : { kind: 'exited', exitCode: 1, durationMs }

  // What a failed or interrupted session has cost counts too.
  const retries = signal.aborted ? 0 : undefined
  const costUsd = await patiently(async () => session?.costUsd?.(), lessor.access, { retries }).catch(() => undefined)
  if (costUsd !== undefined) await log({ type: 'result', costUsd })
  if (outage) await log({ type: 'outage', ...outage })
  const exitCode = ended.kind === 'exited' ? ended.exitCode : null
  const request = { logs, prompt, sessionId, exitCode, home: cell.outside('home'), runDir: cell.outside('run') }
  const hosts = await afterwards?.()
  return { ended, ...(await desk.observe(agent.name, { ...request, ...hosts }, secrets)) }
}
