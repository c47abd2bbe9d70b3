import type { Settings } from '../../src/config/schema.js'
import { messageOf } from '../../src/errors.js'
import { dashboardOf } from '../../src/run/check-ending.js'
import { Redactor } from '../../src/sandbox/redact.js'
import type { Report } from '../../src/store/report-schema.js'
import { count, oneLine } from '../../src/text.js'
import { dashboardPayload } from './dashboard-payload.js'

export interface Upload {
  kind: 'uploaded' | 'failed'
  message: string
}

const TIMEOUT_MS = 30_000
const MOST_REPLY_BYTES = 100_000

/** Posts each agent's summary once. A second attempt could record the run twice. */
export async function uploadToDashboard(report: Report, settings: Settings, secrets: string[]): Promise<Upload> {
  const key = settings.supatestEvalDashboardApiKey
  // A server may quote the key back, however short it is.
  const inMessages = new Redactor([...secrets, ...(key ? [key] : [])])
  const failed = (why: string): Upload => ({
    kind: 'failed',
    message: `The upload to the Supatest dashboard failed: ${oneLine(inMessages.text(why), 400)}`,
  })
  try {
    const { url, apiKey } = dashboardOf(settings)
    const payload = dashboardPayload(report, settings)
    if (payload.results.length === 0) return failed('no agent has a score to send.')
    const redactor = new Redactor(secrets)
    const response = await fetch(url, {
      method: 'POST',
      headers: { Authorization: `Bearer ${apiKey}`, 'Content-Type': 'application/json' },
      body: JSON.stringify(payload, (_, value) => (typeof value === 'string' ? redactor.text(value) : value)),
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    })
    if (response.status >= 400) return failed(`${url.origin} answered ${response.status}: ${await startOf(response)}`)
    await response.body?.cancel()
    if (!response.ok)
      return failed(`${url.origin} answered ${response.status}, and the key is not sent after a redirect.`)
    return { kind: 'uploaded', message: `Uploaded ${count(payload.results.length, 'result')} to ${url.origin}` }
  } catch (error) {
    // Of a network fault, fetch itself says only "fetch failed".
    const cause: unknown = Object(error).cause
    return failed(cause ? messageOf(cause) || String(Object(cause).code) : messageOf(error))
  }
}

async function startOf({ body }: Response): Promise<string> {
  let bytes = Buffer.alloc(0)
  for await (const chunk of body ?? []) {
    bytes = Buffer.concat([bytes, chunk])
    if (bytes.length > MOST_REPLY_BYTES) break
  }
  return bytes.toString()
}
