import type { CommandAgent, Layer } from './agent.js'

/** A model server that plays a script says so in this header of its reply to `GET <base URL>/models`. */
export const SCRIPTED_MODEL_HEADER = 'x-qa-bench-scripted'

const LOOPBACK_HOSTS = ['127.0.0.1', 'localhost', '[::1]']

/** A real CLI on a scripted model shows that the wiring works, and says nothing about any model. */
export async function detectLayer({ baseUrl }: CommandAgent): Promise<Layer> {
  if (!baseUrl || !URL.canParse(baseUrl) || !LOOPBACK_HOSTS.includes(new URL(baseUrl).hostname)) return 'real'
  const request = { redirect: 'manual', signal: AbortSignal.timeout(5000) } as const
  const response = await fetch(`${baseUrl.replace(/\/$/, '')}/models`, request).catch(() => undefined)
  await response?.body?.cancel()
  return response?.headers.has(SCRIPTED_MODEL_HEADER) ? 'deterministic-proxy' : 'real'
}
