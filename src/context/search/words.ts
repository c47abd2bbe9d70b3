const STOP_WORDS = new Set(
  `a about after all also an and any are as at be been but by can do does each else for from has have how if in into is it
  its may must no not nothing of on one only or other our out should so than that the their them then there these they this
  to up was we were what when where whether which while who will with would you your`.split(/\s+/),
)

/** `cartTotal`, `cart-total` and `CART_TOTALS` have the same words. */
export function wordsOf(text: string): string[] {
  const split = text.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').toLowerCase()
  return (split.match(/\p{L}{2,}|\d{3,}/gu) ?? []).filter((word) => !STOP_WORDS.has(word)).map(stemOf)
}

/** Enough to join the forms of one word, such as price, prices, priced and pricing. */
function stemOf(word: string): string {
  return word.length > 3 ? word.replace(/ies$/, 'y').replace(/(?<=...)(ing|ed|es|(?<!s)s|e)$/, '') : word
}

/** What looks like a path or a file's name. */
export function pathsIn(text: string): string[] {
  const found = (text.match(/[\p{L}\d_@.*/-]+/gu) ?? []).map((word) => word.replace(/\.+$/, '').replace(/^\.\//, ''))
  return [...new Set(found.filter((word) => /\w\/|\w\.[a-z]{1,5}$/i.test(word)))]
}
