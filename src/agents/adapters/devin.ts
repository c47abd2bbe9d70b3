import { setTimeout as delay } from 'node:timers/promises'
import { z } from 'zod'
import { bugReportSchema, coverageSchema } from '../../store/hunt-schema.js'
import { VendorError } from '../../vendors/failures.js'
import type { AgentSession, HostedAdapter, Progress } from '../service.js'
import { DevinApi, KEY, ORGANIZATION_VARIABLES, organizationIn } from './devin-api.js'
import { createProfile, deleteProfiles, findLeak } from './devin-isolation.js'

const STARTING = ['new', 'claimed']
const ENDED = ['exit', 'error']
const DONE = ['finished', 'waiting_for_user', 'inactivity']
const CUT_SHORT = ['error', 'user_request']
const UNPAID = [
  ...['out_of_credits', 'out_of_quota', 'no_quota_allocation', 'payment_declined'],
  ...['usage_limit_exceeded', 'org_usage_limit_exceeded', 'total_session_limit_exceeded'],
]
/** Refusals of a DELETE, after which the session's own status decides. */
const ENDED_MEANWHILE = [400, 405, 409]
const CONFIRMATION_LIMIT_MS = 60_000
const EXIT_PAUSES_SECONDS = [0.1, 0.5, 2, 4, 8, 15, 30]

const sessionSchema = z.object({
  session_id: z.string().min(1),
  status: z.string(),
  status_detail: z.string().nullish(),
  acus_consumed: z.number().nullish(),
  tags: z.array(z.string()).nullish(),
  child_session_ids: z.array(z.string()).nullish(),
  security_profile: z.object({ profile_id: z.string().nullish() }).nullish(),
  structured_output: z.unknown().optional(),
})

type Session = z.infer<typeof sessionSchema>

const notes = z.array(z.string()).catch([])
const outputSchema = z.object({ bugs: z.array(z.unknown()), areasExplored: notes, limitations: notes })

export const devin: HostedAdapter = {
  family: 'devin',
  hasOwnBrowser: true,
  credentials: () => [
    { kind: 'variable', name: KEY },
    { kind: 'variable', name: 'DEVIN_TOKEN', passAs: KEY },
  ],
  findProblem({ model, userVariables }) {
    if (model) return 'it takes no model, and uses the default of its organization.'
    return organizationIn(userVariables) ? undefined : 'it has no organization. Set DEVIN_ORG_ID.'
  },
  service: {
    name: 'devin',
    noun: 'Devin session',
    variables: ORGANIZATION_VARIABLES,
    filing:
      'You have neither submit_bug nor that folder. Your structured output holds your findings: update it after each one, and keep the earlier ones in it. Use your own browser.',
    async findProblem({ allowWeb }, access) {
      const api = new DevinApi(access)
      // A release needs this, which has a permission of its own.
      await api.get('sessions?first=1', z.unknown())
      return allowWeb ? undefined : findLeak(api)
    },

    async open({ prompt, origins, allowWeb }, lease, access) {
      const api = new DevinApi(access)
      // Asked again for each trial, since a session can leave a note for the next.
      const leak = allowWeb ? undefined : await findLeak(api)
      if (leak) throw new VendorError('auth', `Devin cannot be isolated: ${leak}`)
      const profileId = allowWeb ? undefined : await createProfile(api, lease.tag, origins)
      const body = {
        ...{ prompt, title: lease.tag, tags: [lease.tag], resumable: false },
        // Left out, these would mean all that the organization has.
        ...{ repos: [], knowledge_ids: [], secret_ids: [], session_links: [] },
        security_profile: profileId && { profile_id: profileId },
        structured_output_required: true,
        structured_output_schema: z.toJSONSchema(coverageSchema.extend({ bugs: z.array(bugReportSchema) }), {
          target: 'draft-7',
        }),
      }
      const { session_id: id } = await api.send('POST sessions', sessionSchema, { body })
      await lease.note(id)
      return follow(api, id, profileId)
    },

    async release({ tag, id }, access) {
      const api = new DevinApi(access)
      if (id) await end(api, id)
      for (const { session_id: other, tags } of await api.list('sessions', sessionSchema, { tags: tag }))
        if (other !== id && tags?.includes(tag)) await end(api, other)
      // Only now, or a session would run on without it.
      await deleteProfiles(api, tag)
      return 'released'
    },
  },
}

function follow(api: DevinApi, id: string, profileId: string | undefined): AgentSession {
  const openedAt = performance.now()
  let isConfined = profileId === undefined
  let latest: Progress | undefined
  const look = async (signal: AbortSignal, isTimeUp: boolean): Promise<Progress> => {
    const session = await api.send(`GET ${pathOf(id)}`, sessionSchema, { signal })
    const progress = progressOf(session)
    const isLast = isTimeUp || progress.isDone
    if (isLast && !progress.filed && Object.keys(session.structured_output ?? {}).length > 0)
      throw lasting('overload', "Devin's structured output is not in the form that was asked for")
    if (isLast && STARTING.includes(session.status)) throw lasting('overload', 'Devin never began the session')
    const profile = session.security_profile?.profile_id
    isConfined ||= profile === profileId
    const isOverdue = !STARTING.includes(session.status) && performance.now() - openedAt > CONFIRMATION_LIMIT_MS
    if (!isConfined && (profile || isLast || isOverdue))
      throw lasting('auth', 'Devin did not put the session under the security profile that was asked for')
    latest = progress
    return progress
  }
  return {
    id,
    pollSeconds: 10,
    poll: (signal) => look(signal, false),
    async say(message, signal) {
      await api.send(`POST ${pathOf(id)}/messages`, z.unknown(), { body: { message }, signal })
    },
    collect: async (signal) => (latest?.isDone ? latest : await look(signal, true)).filed,
  }
}

function progressOf({ status, status_detail, acus_consumed: acus, structured_output: output }: Session): Progress {
  const detail = status_detail ?? ''
  const words = [status, detail].filter(Boolean).join(', ')
  if (UNPAID.includes(detail)) throw lasting('quota', `Devin stopped the session (${words})`)
  if (detail === 'waiting_for_approval') throw lasting('auth', 'Devin waits for an approval, which nobody can give')
  const isDone = status === 'exit' || DONE.includes(detail)
  if (status === 'error' || CUT_SHORT.includes(detail) || (status === 'suspended' && !isDone))
    throw lasting('overload', `Devin stopped the session (${words})`)
  const given = outputSchema.safeParse(output).data
  return {
    status: acus ? `${words}, ${acus} ACUs` : words,
    isDone,
    filed: given && { findings: given.bugs, areasExplored: given.areasExplored, limitations: given.limitations },
  }
}

/** Ends a session and those that it started, and waits until Devin says so. */
async function end(api: DevinApi, id: string): Promise<void> {
  const read = (): Promise<Session | undefined> =>
    api.get(pathOf(id), sessionSchema).catch((error: VendorError) => {
      if (error.status !== 404) throw error
      return undefined
    })
  const isLive = (session: Session | undefined): boolean => session !== undefined && !ENDED.includes(session.status)
  const stop = (): Promise<void> => api.delete(pathOf(id), ENDED_MEANWHILE)
  // One that cannot be read must not run on for that.
  let session = await read().catch(async (error: unknown) => {
    await stop()
    throw error
  })
  if (isLive(session)) await stop()
  for (const seconds of EXIT_PAUSES_SECONDS) {
    if (!isLive(session)) break
    await delay(seconds * 1000)
    session = await read()
  }
  for (const child of session?.child_session_ids ?? []) await end(api, child)
  if (isLive(session)) throw new VendorError('overload', `Devin has not ended the session ${id}`)
}

function lasting(cause: 'auth' | 'quota' | 'overload', message: string): VendorError {
  return new VendorError(cause, message, { mayPass: false })
}

function pathOf(id: string): string {
  return `sessions/${encodeURIComponent(id)}`
}
