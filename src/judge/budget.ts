import type { JudgeRequest } from '../store/judge-request.js'
import type { Inquiry } from '../store/judgement-schema.js'

export interface Fitted {
  request: JudgeRequest
  cut: Inquiry['cut']
  chars: number
}

const LEAST_CHARS_PER_FILE = 300

/** Where a file begins in a diff. Inside a hunk, no line starts with `@@`. */
const FILE_START = /^(?=--- (?:a\/|\/dev\/null).*\n\+\+\+ .*\n(?:@@|--- |$))/m

/** Long sections lose their middle, since endings hold results. In a diff each file does, so that none hides another. */
export function cutToSize(request: JudgeRequest, limit: number): Fitted {
  const sections = Object.entries(request.evidence)
  const shares = fairShares(
    sections.map(([, text]) => text),
    limit,
  )
  const evidence = { ...request.evidence }
  const cut: Inquiry['cut'] = []
  for (const [index, [section, text]] of sections.entries()) {
    const keptChars = shares[index] ?? 0
    if (keptChars === text.length) continue
    cut.push({ section, keptChars, totalChars: text.length })
    const files = section === 'diff' ? text.split(FILE_START) : [text]
    const parts = files.length * LEAST_CHARS_PER_FILE <= keptChars ? files : [text]
    const kept = fairShares(parts, keptChars).map((share, at) => withoutMiddle(parts[at] ?? '', share))
    Object.assign(evidence, { [section]: kept.join('') })
  }
  return { request: { ...request, evidence }, cut, chars: shares.reduce((sum, share) => sum + share, 0) }
}

/** Short texts stay whole, and the long ones share what is left. */
function fairShares(texts: string[], limit: number): number[] {
  const shortestFirst = texts.map(({ length }, index) => ({ length, index })).sort((a, b) => a.length - b.length)
  const shares = texts.map(() => 0)
  let room = limit
  for (const [place, { length, index }] of shortestFirst.entries()) {
    const share = Math.min(length, Math.floor(room / (texts.length - place)))
    shares[index] = share
    room -= share
  }
  return shares
}

function withoutMiddle(text: string, keptChars: number): string {
  if (text.length <= keptChars) return text
  const head = Math.ceil(keptChars / 2)
  const note = `\n[${text.length - keptChars} characters left out]\n`
  // A cut can fall between the halves of a character, which some endpoints refuse.
  return (text.slice(0, head) + note + text.slice(text.length - (keptChars - head))).replace(/\p{Surrogate}/gu, '')
}

/** Fills batches in order. A case that would overfill one starts the next. */
export function intoBatches<Case extends { chars: number }>(cases: Case[], size: number, totalChars: number): Case[][] {
  const batches: Case[][] = []
  for (const next of cases) {
    const last = batches.at(-1)
    const fits = last && last.length < size && last.reduce((sum, { chars }) => sum + chars, next.chars) <= totalChars
    if (fits) last.push(next)
    else batches.push([next])
  }
  return batches
}
