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

/** Finds the one credential that an agent gets. With a command of the user's, a judge's key is never assumed. */
export function findCredential({ adapter, setup }: Profile, hasOwnCommand: boolean): FoundCredential | undefined {
  const { userVariables, baseUrl } = setup
  const sources = (adapter?.credentials?.(setup) ?? []).filter((source) =>
    // A login's token must never be sent to another endpoint.
    source.kind === 'file' ? baseUrl === undefined : !(source.shared && hasOwnCommand),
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
  const [first] = sources
  if (baseUrl === undefined || first?.kind !== 'variable') return undefined
  return { source: first, variables: { [first.passAs ?? first.name]: MADE_UP_KEY }, description: 'no key' }
}

/** The tokens in a login file, which the agent can read and print. */
export function secretsInLogin(source: CredentialSource | undefined): string[] {
  if (source?.kind !== 'file' || !statSync(source.path, { throwIfNoEntry: false })?.isFile()) return []
  return readFileSync(source.path, 'utf8').match(/(?<=")(?=[^"]*\d)(?!https?:)[\w.+/=~-]{24,}(?="\s*[^\s:])/g) ?? []
}
