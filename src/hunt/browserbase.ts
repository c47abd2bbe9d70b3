import type { Browserbase } from '@browserbasehq/sdk'
import { z } from 'zod'
import { InputError, messageOf } from '../errors.js'
import { errorOfStatus, type Outage, VendorError } from '../vendors/failures.js'
import { loadSdk } from '../vendors/load-sdk.js'
import type { Access, Vendor } from '../vendors/vendor.js'

const SETTING = 'BENCHMARK_BROWSER_HOST=browserbase'
const TAG_KEY = 'qaBench'
const LIVE = ['PENDING', 'RUNNING']
const SHORTEST_BILLED_SECONDS = 60
const SPARE_SECONDS = 120

const sessionSchema = z.object({
  id: z.string(),
  status: z.string(),
  startedAt: z.coerce.date(),
  endedAt: z.coerce.date().nullish(),
  userMetadata: z.record(z.string(), z.unknown()).nullish(),
})

type Session = z.infer<typeof sessionSchema>

export const browserbase: Vendor & { variables: RegExp } = {
  name: 'browserbase',
  noun: 'Browserbase sessions',
  variables: /^BROWSERBASE_(API_KEY|PROJECT_ID|BASE_URL)$/,
  async release({ tag }, access) {
    for (const { id, status } of await sessionsTagged(tag, access))
      if (LIVE.includes(status)) await endSession(id, access)
    return 'released'
  },
}

/** Throws unless the SDK is there and the key is accepted. */
export async function checkBrowserbase(access: Access): Promise<void> {
  await sessionsTagged('none', access)
}

/** The `connectUrl` is a secret. */
export function startSession(
  { tag, seconds, allowedDomains }: { tag: string; seconds: number; allowedDomains?: string[] },
  access: Access,
): Promise<{ id: string; connectUrl: string }> {
  return ask(access, z.object({ id: z.string(), connectUrl: z.url() }), ({ sessions }) =>
    sessions.create({
      projectId: access.variables.BROWSERBASE_PROJECT_ID,
      api_timeout: Math.ceil(seconds) + SPARE_SECONDS,
      // It then ends with its connection, also when the harness is killed.
      keepAlive: false,
      userMetadata: { [TAG_KEY]: tag },
      browserSettings: { allowedDomains, solveCaptchas: false },
    }),
  )
}

/** Gives the time that is billed for it, and says so if Browserbase had ended it before its time. */
export async function endSession(id: string, access: Access): Promise<{ seconds: number; outage?: Outage }> {
  const read = (): Promise<Session> => ask(access, sessionSchema, ({ sessions }) => sessions.retrieve(id))
  let session = await read()
  if (LIVE.includes(session.status)) {
    const release = { status: 'REQUEST_RELEASE', projectId: access.variables.BROWSERBASE_PROJECT_ID } as const
    session = await ask(access, sessionSchema, ({ sessions }) => sessions.update(id, release)).catch(async (error) => {
      // It may have ended by itself meanwhile.
      const now = await read()
      if (LIVE.includes(now.status)) throw error
      return now
    })
  }
  const { status, startedAt, endedAt } = session
  const seconds = Math.max(SHORTEST_BILLED_SECONDS, ((endedAt?.getTime() ?? Date.now()) - startedAt.getTime()) / 1000)
  if (status !== 'ERROR' && status !== 'TIMED_OUT') return { seconds }
  return { seconds, outage: { cause: 'overload', message: `Browserbase ended a browser during the hunt (${status})` } }
}

async function sessionsTagged(tag: string, access: Access): Promise<Session[]> {
  const q = `user_metadata['${TAG_KEY}']:'${tag}'`
  const listed = await ask(access, z.array(sessionSchema), ({ sessions }) => sessions.list({ q }))
  return listed.filter(({ userMetadata }) => userMetadata?.[TAG_KEY] === tag)
}

/** The SDK itself repeats a call after a 429 or a 5xx, and waits as long as it is told to. */
async function ask<Schema extends z.ZodType>(
  { variables }: Access,
  schema: Schema,
  call: (client: Browserbase) => Promise<unknown>,
): Promise<z.output<Schema>> {
  const { BROWSERBASE_API_KEY: apiKey, BROWSERBASE_BASE_URL: baseURL } = variables
  if (!apiKey) throw new InputError(`${SETTING} needs a key in BROWSERBASE_API_KEY.`)
  const sdk = await loadSdk(() => import('@browserbasehq/sdk'), '@browserbasehq/sdk', SETTING)
  const reply = await call(new sdk.Browserbase({ apiKey, baseURL })).catch((error: unknown) => {
    throw errorOfStatus(error instanceof sdk.APIError ? error.status : undefined, `Browserbase: ${messageOf(error)}`)
  })
  const parsed = schema.safeParse(reply)
  if (!parsed.success) throw new VendorError('overload', 'a reply of Browserbase is not in the form that is known')
  return parsed.data
}
