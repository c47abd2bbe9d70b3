import type { ContextPack, EvidenceEntry } from '../store/context-schema.js'
import { oneLine } from '../text.js'
import type { Texts } from './project.js'

/** With a failure log and feedback, a prompt still fits on a command line. */
const MOST_QUOTED_CHARACTERS = 24_000
const MOST_FEEDBACK_ITEMS = 20

/** For an agent that loads no such file by itself. */
export function instructionsText(name: string, text: string): string {
  return `The project's instructions, from ${name}:\n\n${fenced(text.slice(0, MOST_QUOTED_CHARACTERS))}`
}

/** Files are quoted whole, the best first, where there is still room. */
export function packText({ selected, editBoundary, commands }: ContextPack, texts: Texts): string {
  let room = MOST_QUOTED_CHARACTERS
  const quoted = selected.flatMap(({ path }) => {
    const text = texts.get(path) ?? ''
    if (text === '' || text.length > room) return []
    room -= text.length
    return `${path}:\n\n${fenced(text)}`
  })
  const files = selected.map(({ path, reason }) => (reason ? `${path} (${oneLine(reason, 300)})` : path))
  const parts = [
    'Context pack. A search tool made it, and it may be incomplete.',
    ...listed('The files that are most likely to matter:', files),
    ...listed('The task should need changes only to:', editBoundary),
    ...listed('Commands:', commands),
    ...quoted,
  ]
  return parts.join('\n\n')
}

export function feedbackText(repairs: readonly EvidenceEntry[], attempt: number, most: number): string {
  const offences = repairs.filter(({ kind }) => kind !== 'test-run').map(({ detail }) => detail)
  const parts = [
    `This is attempt ${attempt} of ${most}. The folder holds the work of the attempt before, which was checked and not accepted.`,
    ...listed('The check found:', offences.slice(0, MOST_FEEDBACK_ITEMS)),
    ...repairs.filter(({ kind }) => kind === 'test-run').map(({ detail }) => `"npm test" failed:\n\n${fenced(detail)}`),
    'Mend that. If the task says that a failure must stay, leave it and say so.',
  ]
  return parts.join('\n\n')
}

function listed(title: string, items: readonly string[]): string[] {
  return items.length > 0 ? [[title, ...items.map((item) => `- ${oneLine(item)}`)].join('\n')] : []
}

/** The fence is longer than any in the text. */
function fenced(text: string): string {
  const fence = '`'.repeat((text.match(/`+/g) ?? []).reduce((longest, { length }) => Math.max(longest, length), 2) + 1)
  return `${fence}\n${text.trimEnd()}\n${fence}`
}
