import { readFileSync } from 'node:fs'
import { AGENTS_FILE, instructionsIn, withInstructions, withoutInstructions } from '../context/instructions.js'
import { hasPack, splitMode } from '../context/modes.js'
import { requestFor } from '../context/pack.js'
import { instructionsText, packText } from '../context/wording.js'
import type { ContextPack } from '../store/context-schema.js'
import type { Work } from '../store/work.js'
import { decode } from '../text.js'
import { applyChanges, diffTrees, revert } from '../workspace/changes.js'
import { withoutEscapingLinks } from '../workspace/links.js'
import { hashTree, type Tree, writeTree } from '../workspace/tree.js'
import { type Performed, perform, type Stage } from './perform.js'

/** One attempt in a context mode. The stage's `before` is the task's workspace, and `sofar` what earlier attempts made of it. */
export async function performBriefed(stage: Stage, sofar: Tree, feedback?: string): Promise<Performed> {
  const { planned, trial, facilities, cell, before } = stage
  const { mode } = splitMode(trial.agent)
  const { agents, comparesModes } = facilities.execution
  if (mode === 'no-context' && !comparesModes) return perform(stage)

  const agent = agents.find(({ name }) => name === trial.agent)
  const ownFile = agent?.kind === 'command' ? agent.instructionsFile : undefined
  const name = ownFile ?? AGENTS_FILE
  const furnished = mode === 'no-context' ? withoutInstructions(before, name) : withInstructions(before, name)
  const ours = pathsChanged(before, furnished)
  const editedEarlier = pathsChanged(before, sofar)
  const given = revert(sofar, furnished, (file) => ours.has(file) && !editedEarlier.has(file))
  const { pack, text } = hasPack(mode) ? await packFor(stage, sofar) : {}
  const instructions = mode !== 'no-context' && !ownFile && instructionsText(name, instructionsIn(given, name) ?? '')
  const additions = [instructions, text, feedback].flatMap((part) => (part ? `\n${part}\n` : []))

  await cell.remove()
  await writeTree(cell.outside('project'), given)
  const prompt = planned.prompt + additions.join('')
  const performed = await perform({ ...stage, planned: { ...planned, prompt }, before: given })
  if (performed.kind !== 'worked') return performed

  // The files that we added or took away are no part of the agent's work, unless its task is to write them.
  const left = applyChanges(given, performed.work.changes)
  const edited = pathsChanged(furnished, left)
  const after = revert(
    left,
    before,
    (file) => ours.has(file) && !(edited.has(file) && planned.fixture.task.includes(file)),
  )
  const hidden = mode === 'no-context' && ours.size > 0 ? ['instructions-hidden'] : []
  const work: Work = {
    ...performed.work,
    inputHash: hashTree(before),
    changes: diffTrees(before, after),
    warnings: [...performed.work.warnings, ...hidden],
    context: { pack, ledger: [] },
  }
  return { kind: 'worked', work }
}

function pathsChanged(from: Tree, to: Tree): Set<string> {
  return new Set(diffTrees(from, to).map(({ path }) => path))
}

export function treeLeftBy({ changes }: Work, before: Tree): Tree {
  return withoutEscapingLinks(applyChanges(before, changes))
}

/** Each attempt gets a pack of the workspace as it is then, so none is stale when it is read. */
async function packFor(
  { planned: { fixture }, facilities }: Stage,
  tree: Tree,
): Promise<{ pack?: ContextPack; text?: string }> {
  const log = fixture.logFile && decode(readFileSync(fixture.logFile))
  const request = requestFor({ ...fixture, log }, tree)
  const pack = await facilities.desk.provideContext({ ...request, files: [...request.files] })
  return { pack, text: packText(pack, request.files) }
}
