import type { JudgeRequest } from '../store/judge-request.js'
import type { Inquiry } from '../store/judgement-schema.js'

export interface Fitted {
  request: JudgeRequest
  cut: Inquiry['cut']
  chars: number
}

/** Short sections stay whole, and the long ones share what is left. Each loses its middle, since endings hold results. */
export function cutToSize(request: JudgeRequest, limit: number): Fitted {
  const shortestFirst = Object.entries(request.evidence).sort(([, a], [, b]) => a.length - b.length)
  const evidence = { ...request.evidence }
  const cut: Inquiry['cut'] = []
  let room = limit
  for (const [index, [section, text]] of shortestFirst.entries()) {
    const keptChars = Math.min(text.length, Math.floor(room / (shortestFirst.length - index)))
    room -= keptChars
    if (keptChars === text.length) continue
    cut.push({ section, keptChars, totalChars: text.length })
    Object.assign(evidence, { [section]: withoutMiddle(text, keptChars) })
  }
  return { request: { ...request, evidence }, cut, chars: limit - room }
}

function withoutMiddle(text: string, keptChars: number): string {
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
