import type { Failure } from './protocol.js'

const CODES: Record<number, string> = { 401: 'invalid_api_key', 429: 'rate_limit_exceeded' }

export function openaiError({ status, message, code }: Failure): object {
  const usualType = status === 429 ? 'rate_limit_error' : status >= 500 ? 'server_error' : 'invalid_request_error'
  const type = code === 'insufficient_quota' ? code : usualType
  return { error: { message, type, param: null, code: code ?? CODES[status] ?? null } }
}
