import { rm } from 'node:fs/promises'
import path from 'node:path'
import { resolveAgents } from '../agents/resolve.js'
import { lessorOf } from '../agents/service-access.js'
import { APP_HOSTS } from '../apps/hosts/registry.js'
import type { Config } from '../config/load.js'
import { messageOf } from '../errors.js'
import { browserbase } from '../hunt/browserbase.js'
import { displayPath, expandHome } from '../paths.js'
import { Redactor } from '../sandbox/redact.js'
import { oneLine } from '../text.js'
import { accessTo, type Hosting } from '../vendors/hosting.js'
import { accountOf, fileOf, type LeaseRecord, type Lessor, leftoversIn } from '../vendors/leases.js'
import { secretsOf } from './desk.js'

/** Releases what killed runs left at vendors, or only what this run's trials could not release. Gives what to tell the user. */
export async function releaseLeftovers(root: string, config: Config, usual: Hosting, whose?: 'own'): Promise<string[]> {
  // A vendor that is down must not hold up every run for long.
  const hosting = { ...usual, retryDelaySeconds: Math.min(usual.retryDelaySeconds, 0.5) }
  const release = async (record: LeaseRecord): Promise<string> => {
    const file = fileOf(hosting.leases, record)
    const nameOf = (noun: string): string => `${noun} ${record.id ?? record.tag}, of ${record.takenAt}`
    let name = nameOf(record.vendor)
    try {
      const { vendor, access } = lessorFor(record, root, config, hosting)
      name = nameOf(vendor.noun)
      const result = await vendor.release(record, access)
      await rm(file, { force: true })
      if (result === 'unknown')
        return `A ${vendor.noun} may have been started at ${record.takenAt} without giving its id. Look for it at the vendor, and stop it.`
      if (record.account === accountOf(access)) return `Released what a trial had left behind: ${name}.`
      return `The key or endpoint has changed since a trial left this behind, so check that it is gone: ${name}.`
    } catch (error) {
      return `This may still be running: ${name}. It could not be released (${messageOf(error)}). Each run tries again until ${displayPath(file)} is deleted.`
    }
  }
  const messages = await Promise.all((await leftoversIn(hosting.leases, whose)).map(release))
  return messages.map((message) => oneLine(new Redactor(secretsOf([], config)).text(message)))
}

function lessorFor({ vendor: name, agent }: LeaseRecord, root: string, config: Config, hosting: Hosting): Lessor {
  const host = [...Object.values(APP_HOSTS), browserbase].find((each) => each.name === name)
  if (host) return { vendor: host, access: accessTo(host, hosting) }
  const [resolved] = resolveAgents([agent ?? name], config, () => {})
  const lessor = resolved?.kind === 'command' ? lessorOf(resolved, hosting) : undefined
  if (!lessor) throw new Error(`"${agent ?? name}" is no hosted agent in these settings`)
  // The agent need not be in this run, so its client was not looked for.
  const { binary, system } = lessor.access
  const PATH = [system.PATH, path.join(root, 'node_modules', '.bin')].join(path.delimiter)
  const located = binary?.includes('/') ? path.resolve(root, expandHome(binary, system.HOME ?? '')) : binary
  return { ...lessor, access: { ...lessor.access, binary: located, system: { ...system, PATH } } }
}
