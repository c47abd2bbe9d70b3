import { existsSync, readFileSync, statSync } from 'node:fs'
import type { CredentialSource } from './adapter.js'
import type { Profile } from './profile.js'

export interface FoundCredential {
  source: CredentialSource
  variables: Record<string, string>
  /** For people: whose account pays. */
  description: string
}

const MADE_UP_KEY = 'no-key'

export interface CredentialChoice {
  /** The value and name of `BENCHMARK_<AGENT>_API_KEY`, which beats all that would be found. */
  ownKey?: { value: string; setting: string }
  /** False where a key that a judge uses too would go to a command or an endpoint that it was not meant for. */
  mayShare: boolean
}

/** Finds the one credential that an agent gets. */
export function findCredential(
  { adapter, setup }: Profile,
  { ownKey, mayShare }: CredentialChoice,
): FoundCredential | undefined {
  const { userVariables, baseUrl } = setup
  const offered = adapter?.credentials?.(setup) ?? []
  const keys = offered.filter((source) => source.kind === 'variable')
  const asKey = (value: string, description: string): FoundCredential | undefined => {
    const source = keys.find(({ name }) => name.endsWith('_API_KEY')) ?? keys[0]
    return source && { source, variables: { [source.passAs ?? source.name]: value }, description }
  }
  if (ownKey) return asKey(ownKey.value, `the key in ${ownKey.setting}`)

  const sources = offered.filter((source) =>
    // A login's token must never be sent to another endpoint.
    source.kind === 'file' ? baseUrl === undefined : mayShare || !source.shared,
  )
  for (const source of sources) {
    if (source.kind === 'file') {
      if (existsSync(source.path))
        return { source, variables: {}, description: source.label ?? `the login in ${source.path}` }
    } else if (userVariables[source.name] !== undefined) {
      const variables = { [source.passAs ?? source.name]: userVariables[source.name] ?? '' }
      return { source, variables, description: `the key in ${source.name}` }
    }
  }
  return baseUrl === undefined ? undefined : asKey(MADE_UP_KEY, 'no key')
}

/** The tokens in a login file, which the agent can read and print. */
export function secretsInLogin(source: CredentialSource | undefined): string[] {
  if (source?.kind !== 'file' || !statSync(source.path, { throwIfNoEntry: false })?.isFile()) return []
  return (
    readFileSync(source.path, 'utf8').match(
      /(?<=")(?=[^"]*\d)(?!https?:|\d{4}-\d\d-\d\dT)[\w.+/=~:|-]{24,}(?="\s*[^\s:])/g,
    ) ?? []
  )
}
