import path from 'node:path'
import { foldersInKey } from '../agents/calibration.js'
import { buildPrompt } from '../agents/prompt.js'
import type { Fixture } from '../catalog/fixture.js'
import { displayPath } from '../paths.js'
import type { TrialRecord } from '../store/trial-schema.js'
import { readSourceTree, startingTree } from '../workspace/provision.js'
import { textOf } from '../workspace/tree.js'

/** Shorter texts meet by chance. */
const TELLING_LENGTH = 30

function squeezed(text = ''): string {
  return text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim()
}

/** Text of the key that the agent would get to see: a solution, a hidden test, a bug's title or a criterion. */
export async function findLeaks(fixture: Fixture, reference: TrialRecord): Promise<string[]> {
  const workspace = await startingTree(fixture)
  const visible = new Map([...workspace.keys()].map((file) => [file, squeezed(textOf(workspace, file))]))
  const everywhere = new Map([...visible, ['the prompt', squeezed(buildPrompt(fixture, 'raw'))]])
  const leaks: string[] = []
  const search = (places: Map<string, string>, text: string | undefined, what: string, except?: string): void => {
    const needle = squeezed(text)
    if (needle.length < TELLING_LENGTH) return
    const [place] = [...places].find(([name, content]) => name !== except && content.includes(needle)) ?? []
    if (place) leaks.push(`${place} gives away ${what}. Take that text out of it.`)
  }

  for (const folder of foldersInKey(fixture, '{reference,reference-*,hidden}')) {
    const dir = path.join(fixture.keyDir, folder)
    const tree = await readSourceTree(dir)
    // A solution may well hold a file that it leaves as it was, or only shortens.
    for (const file of tree.keys()) search(everywhere, textOf(tree, file), displayPath(path.join(dir, file)), file)
  }
  for (const { kind, id, title } of reference.checks.flatMap(({ variants = [] }) => variants)) {
    if (kind === 'bug') search(everywhere, title, `the bug ${id}`)
  }
  // A task may say what it asks for.
  for (const criterion of [...fixture.passCriteria, ...fixture.failCriteria])
    search(visible, criterion, `the criterion "${criterion}"`)
  return leaks
}
