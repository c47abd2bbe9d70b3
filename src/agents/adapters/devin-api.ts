import { z } from 'zod'
import { messageOf } from '../../errors.js'
import { oneLine } from '../../text.js'
import { errorOfStatus, parseReply, patiently, VendorError } from '../../vendors/failures.js'
import type { Access } from '../../vendors/vendor.js'

export const KEY = 'DEVIN_API_KEY'
export const ORGANIZATION_VARIABLES = ['DEVIN_ORG_ID', 'DEVIN_ORGANIZATION_ID']

const REQUEST_LIMIT_MS = 60_000
/** What is not yet in the stable API. */
const BETA = /^(security-profiles|default-platform)/

export function organizationIn(variables: Readonly<Record<string, string>>): string | undefined {
  return ORGANIZATION_VARIABLES.map((name) => variables[name]?.trim()).find(Boolean)
}

/** The REST API of one organization. */
export class DevinApi {
  constructor(private readonly access: Access) {}

  /** One request, which is never repeated. */
  async send<Schema extends z.ZodType>(
    route: `${'GET' | 'POST' | 'DELETE'} ${string}`,
    schema: Schema,
    { body, signal }: { body?: object; signal?: AbortSignal } = {},
  ): Promise<z.output<Schema>> {
    const { baseUrl = 'https://api.devin.ai', variables } = this.access
    const [method, path = ''] = route.split(' ')
    const organization = organizationIn(variables)
    if (!variables[KEY] || !organization) throw new VendorError('auth', `Devin needs ${KEY} and DEVIN_ORG_ID`)
    const root = `${baseUrl.replace(/(\/v3)?\/*$/, '')}/${BETA.test(path) ? 'v3beta1' : 'v3'}`
    const limit = AbortSignal.timeout(REQUEST_LIMIT_MS)
    const [response, text] = await fetch(`${root}/organizations/${encodeURIComponent(organization)}/${path}`, {
      method,
      headers: { authorization: `Bearer ${variables[KEY]}`, 'content-type': 'application/json' },
      body: body && JSON.stringify(body),
      signal: signal ? AbortSignal.any([limit, signal]) : limit,
    })
      .then(async (reply) => [reply, await reply.text()] as const)
      .catch((error: Error) => {
        signal?.throwIfAborted()
        const why = limit.aborted ? 'it did not answer in time' : messageOf(error.cause ?? error)
        throw errorOfStatus(undefined, `Devin could not be reached: ${why}`)
      })
    const what = route.replace(/\?.*/, '')
    if (response.ok) return parseReply(text || 'null', schema, `Devin's reply to ${what}`)
    const retryAfter = Number(response.headers.get('retry-after')) || undefined
    throw errorOfStatus(
      response.status,
      `Devin answered ${what} with ${response.status}: ${oneLine(text, 2000)}`,
      retryAfter,
    )
  }

  get<Schema extends z.ZodType>(path: string, schema: Schema): Promise<z.output<Schema>> {
    return patiently(() => this.send(`GET ${path}`, schema), this.access)
  }

  async list<Item>(path: string, item: z.ZodType<Item>, filters: Record<string, string> = {}): Promise<Item[]> {
    const page = z.object({
      items: z.array(item),
      has_next_page: z.boolean().nullish(),
      end_cursor: z.string().nullish(),
    })
    const query = new URLSearchParams({ ...filters, first: '200' })
    const all: Item[] = []
    for (;;) {
      const { items, has_next_page: hasMore, end_cursor: cursor } = await this.get(`${path}?${query}`, page)
      all.push(...items)
      if (!hasMore) return all
      if (!cursor || cursor === query.get('after'))
        throw new VendorError('overload', `Devin's list of ${path} has no end`)
      query.set('after', cursor)
    }
  }

  /** What is gone already is no error. */
  async delete(path: string, harmlessStatuses: number[] = []): Promise<void> {
    await patiently(() => this.send(`DELETE ${path}`, z.unknown()), this.access).catch((error: VendorError) => {
      if (![404, ...harmlessStatuses].includes(error.status ?? 0)) throw error
    })
  }
}
