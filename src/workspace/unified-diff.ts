import { isUtf8 } from 'node:buffer'
import { structuredPatch } from 'diff'
import { oneLine } from '../text.js'
import type { Change } from './changes.js'
import type { Tree, TreeEntry } from './tree.js'

const LARGEST_SHOWN_FILE_BYTES = 512 * 1024
const LONGEST_DIFF = 4 * 1024 * 1024
const LOCK_FILE = /(^|\/)(package-lock\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?)$/
/** The search for a shortest diff is quadratic in this. */
const MOST_EDITED_LINES = 2000

/** The changes for reading, not for applying: what cannot be shown as text is described. */
export function unifiedDiff(before: Tree, changes: Change[]): string {
  let text = ''
  for (const [index, change] of changes.entries()) {
    if (text.length > LONGEST_DIFF) return `${text}[${changes.length - index} more files left out]\n`
    const [old, now] = [before.get(change.path), change.kind === 'deleted' ? undefined : change.entry]
    const name = oneLine(change.path)
    const header = [`--- ${old ? `a/${name}` : '/dev/null'}`, `+++ ${now ? `b/${name}` : '/dev/null'}`]
    text += `${[...header, ...(LOCK_FILE.test(name) ? ['@@ a lock file, left out @@'] : hunks(linesOf(old), linesOf(now)))].join('\n')}\n`
  }
  return text
}

function linesOf(entry: TreeEntry | undefined): string[] {
  if (!entry) return []
  if (entry.type === 'link') return [`[a link to ${oneLine(entry.target)}]`]
  const { content } = entry
  if (!isUtf8(content) || content.includes(0)) return [`[a binary file of ${content.length} bytes]`]
  if (content.length > LARGEST_SHOWN_FILE_BYTES) return [`[a file of ${content.length} bytes]`]
  return content.length === 0
    ? []
    : content
        .toString()
        .replace(/\r?\n$/, '')
        .split(/\r\n|\r|\n/)
}

function hunks(old: string[], now: string[]): string[] {
  const joined = (lines: string[]): string => lines.map((line) => `${line}\n`).join('')
  const patch = structuredPatch('', '', joined(old), joined(now), '', '', {
    context: 3,
    maxEditLength: MOST_EDITED_LINES,
  })
  const whole = [...old.map((line) => `-${line}`), ...now.map((line) => `+${line}`)]
  const found = patch?.hunks ?? [{ oldStart: 1, oldLines: old.length, newStart: 1, newLines: now.length, lines: whole }]
  return found.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldLines ? oldStart : 0},${oldLines} +${newLines ? newStart : 0},${newLines} @@`,
    ...lines,
  ])
}
