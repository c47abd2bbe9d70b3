import { stripVTControlCharacters } from 'node:util'

const AMOUNT = String.raw`(\d{1,3}(?:[,._' \u00a0\u202f]\d{3}){1,4}|\d{1,15})`
// The footer must be the whole line, but for a timestamp, so that a sentence or a test's name is never one.
const LABEL = String.raw`(?:\[\d[\dT:.Z+ -]*\] )?(?:total )?tokens used`
const LABEL_ALONE = new RegExp(`^${LABEL}:?$`, 'i')
const LABEL_AND_AMOUNT = new RegExp(String.raw`^${LABEL}(?:\s*[:=]\s*|\s+)${AMOUNT}$`, 'i')
const AMOUNT_ALONE = new RegExp(String.raw`^\s*${AMOUNT}$`)
const LONGEST_FOOTER = 200

/** Finds the last `tokens used` footer, whose amount is on the same line or the next. */
export class UsageFooter {
  totalTokens: number | undefined
  private afterLabel = false

  read(line: string): void {
    const text = line.length > LONGEST_FOOTER ? '' : stripVTControlCharacters(line).trimEnd()
    const amount = (LABEL_AND_AMOUNT.exec(text) ?? (this.afterLabel ? AMOUNT_ALONE.exec(text) : null))?.[1]
    if (amount) this.totalTokens = Number(amount.replace(/\D/g, ''))
    this.afterLabel = LABEL_ALONE.test(text)
  }
}

export function footerIn(text: string): number | undefined {
  const footer = new UsageFooter()
  for (const line of text.split('\n')) footer.read(line)
  return footer.totalTokens
}
