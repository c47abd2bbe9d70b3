import { Redactor } from '../sandbox/redact.js'
import type { Change } from '../workspace/changes.js'
import type { Tree } from '../workspace/tree.js'

/** Such as `postgres` or `12345678`, which sound work may hold by chance. */
const EVERYDAY = /^([a-z]{1,15}|\d{1,15})$/i

/**
 * The masked files are the ones that get graded, so masking too much breaks sound work. It leaves a value that the task
 * itself shows, such as a test account's password, and an everyday one that the agent was never given.
 */
export function secretsToMask(secrets: string[], given: string[], before: Tree, prompt: string): string[] {
  const shown = [prompt, ...[...before.values()].flatMap((entry) => (entry.type === 'file' ? entry.content : []))]
  return secrets
    .filter((secret) => !EVERYDAY.test(secret) || given.some((text) => text.includes(secret)))
    .filter((secret) => !shown.some((text) => text.includes(secret)))
}

export function maskChanges(changes: Change[], secrets: string[]): Change[] {
  const redactor = new Redactor(secrets)
  return changes.map((change) => {
    if (change.kind === 'deleted') return change
    const { entry } = change
    return {
      ...change,
      path: redactor.text(change.path),
      entry:
        entry.type === 'file'
          ? { ...entry, content: redactor.bytes(entry.content) }
          : { ...entry, target: redactor.text(entry.target) },
    }
  })
}
