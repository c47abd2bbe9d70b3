const SECRET_NAME = /(^|_)((API|ACCESS|PRIVATE)?KEY|TOKEN|SECRET|PASS(WORD|WD|PHRASE)?|PAT|AUTH|CREDENTIALS?)(_|$)/i
const LOOKS_RANDOM = /^(?=.*\d)(?=.*[a-z])[\w+/=.-]{20,}$/i
const URL_PASSWORD = /^[a-z][\w+.-]*:\/\/[^/:@\s]*:([^/@\s]+)@/i

/** Replacing shorter values would garble ordinary text. */
const MIN_LENGTH = 8

/** `KEY=value`, `--api-key value`, `?token=value` and `Bearer value`, inside a longer text. */
const NAMED_INSIDE =
  /(?:(?:key|token|secret|password|passwd)["']?\s*[=:]\s*|--[\w-]*(?:key|token|secret|password)\s+|\b(?:Bearer|Basic)\s+)["']?([\w+=.~-][\w+/=.~-]*)/gi

/** The values to keep out of stored files. Those `passedToAgents` count by their look too, whatever their name. */
export function findSecrets(variables: [name: string, value: string][], passedToAgents: string[]): string[] {
  const secrets = variables.flatMap(([name, rawValue]) => {
    const value = rawValue.trim()
    const password = URL_PASSWORD.exec(value)?.[1]
    const reachesAgent = passedToAgents.includes(name) || /^BENCHMARK_.*_(CMD|BASE_URL)$/.test(name)
    const inside = [...(reachesAgent ? value.matchAll(NAMED_INSIDE) : [])].flatMap(([, part = '']) =>
      /\d|-.*-/.test(part) ? part : [],
    )
    if (password) return [password, ...inside]
    const isHarmless = /_(FILE|PATH|DIR|SOCK|URL)$|^BENCHMARK_TOKEN_/i.test(name)
    const isSecret = SECRET_NAME.test(name) || (passedToAgents.includes(name) && LOOKS_RANDOM.test(value))
    return isSecret && !isHarmless ? [value, ...inside] : inside
  })
  return [...new Set(secrets)].filter((secret) => secret.length >= MIN_LENGTH)
}
