import { createReadStream, createWriteStream } from 'node:fs'
import { rename } from 'node:fs/promises'
import { pipeline } from 'node:stream/promises'
import pLimit from 'p-limit'
import type { Ledger, Refusal } from '../accounting/ledger.js'
import { type ObserveRequest, observe } from '../accounting/observe.js'
import type { Agent, CommandAgent } from '../agents/agent.js'
import { secretsInLogin } from '../agents/credentials.js'
import { type Assignment, type Invocation, invocationOf, type Places } from '../agents/invocation.js'
import { profileOf } from '../agents/profile.js'
import type { Config } from '../config/load.js'
import { findSecrets } from '../config/secrets.js'
import { fetchPack } from '../context/pack.js'
import type { ContextProvider, ContextRequest } from '../context/provider.js'
import { searchProvider } from '../context/search/provider.js'
import { Redactor } from '../sandbox/redact.js'
import type { ContextPack } from '../store/context-schema.js'
import type { Observation } from '../store/observation-schema.js'

/**
 * What trials ask of the main process. Adapters and the context provider live there, since a function in the Vitest config cannot be sent
 * to a worker, and so does the one ledger of a run.
 */
export interface Desk {
  admit(agent: string): Promise<Refusal | null>
  /** Stops the whole run. */
  reportFullDisk(): Promise<void>
  prepare(agent: string, assignment: Assignment, places: Places): Promise<Invocation & { secrets: string[] }>
  provideContext(request: Omit<ContextRequest, 'files'> & { files: [string, string][] }): Promise<ContextPack>
  /** `masked` are the secrets that the logs were written without. */
  observe(
    agent: string,
    request: ObserveRequest,
    masked: string[],
  ): Promise<{ observation: Observation; secrets: string[] }>
}

export function createDesk(agents: Agent[], config: Config, ledger: Ledger, onFullDisk: () => void = () => {}): Desk {
  const provider = providerOf(config)
  const secrets = new Set<string>()
  // Reading a transcript keeps this one thread busy, so several at once would only take more memory.
  const inTurn = pLimit(1)
  // Tokens rotate during a run, and an old one stays secret.
  const currentSecrets = (): string[] => {
    for (const secret of secretsOf(agents, config)) secrets.add(secret)
    return [...secrets]
  }
  function named(name: string): CommandAgent {
    const agent = agents.find((each) => each.name === name)
    if (agent?.kind !== 'command') throw new Error(`"${name}" is not an agent of this run`)
    return agent
  }

  return {
    admit: async (name) => ledger.refusalOf(name),

    reportFullDisk: async () => onFullDisk(),

    prepare: async (name, assignment, places) => ({
      ...invocationOf(named(name), profileOf(named(name), config), assignment, places),
      secrets: currentSecrets(),
    }),

    provideContext: (request) => fetchPack(provider, { ...request, files: new Map(request.files) }),

    async observe(name, request, masked) {
      const known = currentSecrets()
      const redactor = new Redactor(known)
      if (known.length > masked.length) {
        for (const log of [request.logs.transcript, request.logs.stderr]) await maskAgain(log, redactor)
      }
      const observation = await inTurn(observe, named(name), profileOf(named(name), config), request, redactor)
      ledger.record(name, observation, request.exitCode)
      return { observation, secrets: known }
    },
  }
}

export function providerOf(config: Config): ContextProvider {
  return config.contextProvider ?? searchProvider()
}

export function secretsOf(agents: Agent[], config: Config): string[] {
  const launched = agents.filter((agent) => agent.kind === 'command')
  const passed = launched.flatMap(({ variables }) => Object.keys(variables))
  return [
    ...findSecrets(config.everyValue, passed),
    ...launched.flatMap(({ credential }) => secretsInLogin(credential)),
  ]
}

async function maskAgain(file: string, redactor: Redactor): Promise<void> {
  await pipeline(createReadStream(file), redactor.stream(), createWriteStream(`${file}.tmp`))
  await rename(`${file}.tmp`, file)
}
