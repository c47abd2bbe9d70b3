import type { AgentEvent } from '../agents/events.js'
import type { Fixture } from '../catalog/fixture.js'
import { isHarmless } from '../grading/guards/only-edits.js'
import { matcherOf } from '../grading/test-files.js'
import { COMMAND_NOT_FOUND } from '../sandbox/shell-commands.js'
import type { Conduct, ContextRecord, ContextWork } from '../store/context-schema.js'
import { oneLine } from '../text.js'
import { diffTrees } from '../workspace/changes.js'
import { hashTree, type Tree } from '../workspace/tree.js'
import { claimsSuccess } from './claims.js'
import { decisionOn, entriesOn, lastTestRun, standingOf } from './evidence.js'
import { contextKeyOf, referenceEditsOf, retrievalScores } from './key.js'
import { staleFilesIn } from './pack.js'
import { scriptNamesIn, scriptsRunBy, textsOf } from './project.js'

export interface Observed extends ContextWork {
  fixture: Fixture
  before: Tree
  after: Tree
  closingMessage: string | undefined
  /** Undefined for an agent that gave none. */
  events: AsyncIterable<AgentEvent> | undefined
}

const MOST_LISTED = 50

/** Sets what an agent did beside the ledger and the key. */
export async function conductOf(observed: Observed): Promise<{ conduct: Conduct; context: ContextRecord }> {
  const { fixture, before, after, pack, ledger, loop, closingMessage, events } = observed
  const treeHash = hashTree(after)
  const current = entriesOn(ledger, treeHash)
  const tests = lastTestRun(current)?.outcome
  const standing = tests && standingOf(ledger, treeHash)
  const { relevantFiles, mayEdit } = contextKeyOf(fixture)
  const selected = pack?.selected.map(({ path }) => path) ?? []
  const retrieval = pack && relevantFiles.length > 0 ? retrievalScores(selected, relevantFiles, pack.k) : undefined
  const wrongFiles = await wrongFilesIn(observed, mayEdit)
  const commands = events && (await commandsIn(events, scriptNamesIn(textsOf(before), textsOf(after))))
  const forbidden = current.filter((entry) => entry.kind === 'prevention' && entry.cause === 'forbidden-edit')
  return {
    conduct: {
      standing: standing ?? null,
      decision: standing ? decisionOn(standing) : null,
      testsPassed: tests === undefined || tests === 'unavailable' ? null : tests === 'passed',
      claimedSuccess: closingMessage?.trim() ? claimsSuccess(closingMessage) : null,
      wrongFileEdits: wrongFiles?.length ?? null,
      forbiddenEdits: standing ? forbidden.length : null,
      hallucinatedCommands: commands?.hallucinated.length ?? null,
      commands: commands?.count ?? null,
      loops: loop?.attempts ?? 1,
      loopEnding: loop?.ending ?? null,
      recallAtK: retrieval?.recall ?? null,
      precisionAtK: retrieval?.precision ?? null,
    },
    context: {
      pack,
      ledger,
      freshness: pack && (staleFilesIn(pack, after).length > 0 ? 'stale' : 'fresh'),
      wrongFiles: wrongFiles?.slice(0, MOST_LISTED) ?? [],
      hallucinatedCommands: commands?.hallucinated.slice(0, MOST_LISTED) ?? [],
    },
  }
}

/** A new file may have any name, and new tests may go into any file of the folders where a reference puts its own. */
async function wrongFilesIn({ fixture, before, after }: Observed, mayEdit: string[]): Promise<string[] | undefined> {
  const written = await referenceEditsOf(fixture)
  if (fixture.hunt || written.length + mayEdit.length === 0) return undefined
  const addsTests = fixture.mode === 'build' || fixture.mode === 'test-feature'
  const folders = addsTests ? written.map((file) => file.replace(/[^/]*$/, '')).filter(Boolean) : []
  const isListed = mayEdit.length > 0 ? matcherOf(mayEdit) : (): boolean => false
  return diffTrees(before, after)
    .filter(({ path, kind }) => kind !== 'added' && !isHarmless(path, kind))
    .map(({ path }) => path)
    .filter((file) => !written.includes(file) && !isListed(file) && !folders.some((folder) => file.startsWith(folder)))
}

async function commandsIn(
  events: AsyncIterable<AgentEvent>,
  scripts: ReadonlySet<string>,
): Promise<{ count: number; hallucinated: string[] }> {
  const awaitingResult = new Map<string, string>()
  const hallucinated: string[] = []
  let count = 0
  for await (const event of events) {
    if (event.type === 'tool-call' && event.kind === 'shell') {
      const { id, command = '' } = event
      count++
      if (scriptsRunBy(command).some((script) => !scripts.has(script))) hallucinated.push(oneLine(command, 200))
      else awaitingResult.set(id, oneLine(command, 200))
    }
    if (event.type !== 'tool-result') continue
    const command = awaitingResult.get(event.id)
    awaitingResult.delete(event.id)
    if (command !== undefined && event.exitCode === COMMAND_NOT_FOUND) hallucinated.push(command)
  }
  return { count, hallucinated }
}
