import path from 'node:path'
import type { CredentialSource } from '../adapter.js'

export const KEYCHAINS = 'Library/Keychains'

/** macOS finds the login Keychain through HOME, so a private HOME needs a link to it. */
export function keychainIn(userHome: string): CredentialSource {
  return { kind: 'file', path: path.join(userHome, KEYCHAINS), linkAt: KEYCHAINS, label: 'the login in the Keychain' }
}
