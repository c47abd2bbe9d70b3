import { stripVTControlCharacters } from 'node:util'

/** The start of a text, saying how much is missing. */
export function excerpt(text: string, most: number): string {
  if (text.length <= most) return text
  return `${text.slice(0, most).replace(/[\ud800-\udbff]$/, '')}… [${text.length - most} characters left out]`
}

/** The same with the end too, which is where a command says how it went. */
export function bothEnds(text: string, most: number): string {
  if (text.length <= most) return text
  const half = Math.floor(most / 2)
  return `${excerpt(text.slice(0, -half), half)} …${text.slice(-half).replace(/^[\udc00-\udfff]/, '')}`
}

const INVISIBLE = /[^\P{Cc}\n\t]|\p{Bidi_Control}/gu

/** JSON without colour codes, and without characters that would hide or reorder what a reader sees. */
export function readableJson(value: unknown): string {
  return JSON.stringify(value, (_, each) =>
    typeof each === 'string' && each.search(INVISIBLE) !== -1
      ? stripVTControlCharacters(each).replace(/\r\n?/g, '\n').replace(INVISIBLE, '\ufffd')
      : each,
  )
}
