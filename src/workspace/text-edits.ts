/** Puts `text` in place of a range, which may be empty. */
export interface TextEdit {
  from: number
  to: number
  text: string
}

export function insertion(at: number | null | undefined, text: string): TextEdit {
  return { from: at ?? 0, to: at ?? 0, text }
}

/** Insertions at one place keep their order. An edit inside the range of another is left out. */
export function applyEdits(source: string, edits: TextEdit[]): string {
  const isInsertion = ({ from, to }: TextEdit): number => Number(from === to)
  let [edited, done] = ['', 0]
  for (const edit of edits.toSorted((a, b) => a.from - b.from || isInsertion(b) - isInsertion(a) || b.to - a.to)) {
    if (edit.from < done) continue
    edited += source.slice(done, edit.from) + edit.text
    done = edit.to
  }
  return edited + source.slice(done)
}
