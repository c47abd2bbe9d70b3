import { Gap } from '../errors.js'
import { scrollBy } from '../gestures.js'
import { descendantsOf, type Element, subtreeOf } from '../hierarchy.js'
import type { Phone } from '../phone.js'
import { wholeMatch } from './pattern.js'
import { Scanner } from './scanner.js'

type Argument = string | number | boolean | Chain
interface Call {
  method: string
  args: Argument[]
}
/** `new UiSelector().text("a")`. The first call is the constructor. */
type Chain = Call[]

/** Picks from candidates, which are in document order. */
type Selector = (candidates: Element[]) => Element[]

const TEXT_METHOD =
  /^(?:(text|description)(Contains|StartsWith|Matches)?|(className|resourceId|packageName)(Matches)?)$/
const FLAG_METHOD = /^(checkable|checked|clickable|enabled|focusable|focused|longClickable|scrollable|selected)$/
const ATTRIBUTES: Record<string, string> = {
  description: 'content-desc',
  className: 'class',
  resourceId: 'resource-id',
  packageName: 'package',
  longClickable: 'long-clickable',
}

/** The `-android uiautomator` strategy: Java statements that build a `UiSelector` or drive a `UiScrollable`. */
export function findByUiAutomator(selector: string, phone: Phone, within: Element | undefined): Element[] {
  const scanner = new Scanner(selector)
  const chains = [parseChain(scanner)]
  while (scanner.take(/^;/) && scanner.rest) chains.push(parseChain(scanner))
  scanner.expect(/^$/, 'a "."')
  const candidates = (): Element[] => {
    const all = subtreeOf(phone.look())
    return within ? all.filter(({ path }) => path.startsWith(`${within.path}/`) || !within.parent) : all
  }
  const found = chains.flatMap((chain) => {
    const select = chain[0]?.method === 'UiScrollable' ? runScrollable(chain, phone, scanner) : compile(chain, scanner)
    return select(candidates())
  })
  return [...new Map(found.map((element) => [element.path, element])).values()]
}

function parseChain(scanner: Scanner): Chain {
  // The driver reads `text("a")` and `.text("a")` as `new UiSelector().text("a")`.
  const isShort = /^(\.|[a-z]\w*\s*\()/.test(scanner.rest)
  if (isShort) scanner.rest = scanner.rest.replace(/^\.?/, 'UiSelector().')
  scanner.take(/^new\s/)
  const chain = [parseCall(scanner.expect(/^Ui(Selector|Scrollable)\b/, 'UiSelector or UiScrollable'), scanner)]
  while (scanner.take(/^\./)) chain.push(parseCall(scanner.expect(/^\w+/, 'a method'), scanner))
  return chain
}

function parseCall(method: string, scanner: Scanner): Call {
  const args: Argument[] = []
  scanner.expect(/^\(/, '"("')
  if (scanner.take(/^\)/)) return { method, args }
  do args.push(parseArgument(scanner))
  while (scanner.take(/^,/))
  scanner.expect(/^\)/, '")"')
  return { method, args }
}

function parseArgument(scanner: Scanner): Argument {
  // The driver undoes only this one escape, so a pattern's backslashes are written once.
  const text = scanner.take(/^"(?:\\"|[^"])*"/)
  if (text) return text.slice(1, -1).replaceAll('\\"', '"')
  const literal = scanner.take(/^(true|false|-?\d+(\.\d+)?)\b/)
  if (literal) return /\d/.test(literal) ? Number(literal) : literal === 'true'
  return scanner.take(/^android(\.\w+)+/) ?? parseChain(scanner)
}

function compile(chain: Argument | undefined, scanner: Scanner): Selector {
  const [creation, ...calls] = Array.isArray(chain) ? chain : []
  if (creation?.method !== 'UiSelector' || creation.args.length > 0) scanner.fail('expected new UiSelector()')
  // A later call of a method replaces an earlier one.
  const tests = new Map<string, (element: Element) => boolean>()
  const steps: Selector[] = []
  let instance: number | undefined
  for (const { method, args } of calls) {
    const [value] = args
    const takes = (type: string): boolean => args.length === 1 && typeof value === type
    const [, field, how, otherField, otherHow] = TEXT_METHOD.exec(method) ?? []
    const name = field ?? otherField ?? method
    const read = ({ attributes }: Element): string | undefined => attributes[ATTRIBUTES[name] ?? name]
    if (TEXT_METHOD.test(method) && takes('string')) {
      const matches = textTest(how ?? otherHow, String(value))
      tests.set(method, (element) => read(element) !== undefined && matches(read(element) ?? ''))
    } else if ((FLAG_METHOD.test(method) && takes('boolean')) || (method === 'index' && takes('number'))) {
      tests.set(method, (element) => read(element) === String(value))
    } else if (method === 'instance' && takes('number')) instance = Number(value)
    else if (/^(childSelector|fromParent)$/.test(method) && takes('object')) {
      const select = compile(value, scanner)
      const scopeOf = (element: Element): Element => (method === 'fromParent' && element.parent) || element
      steps.push((found) => select([...new Set(found.map(scopeOf).flatMap(descendantsOf))]))
    } else scanner.fail(`UiSelector has no method ${method} that takes these arguments`)
  }
  return (candidates) => {
    const found = candidates.filter((element) => [...tests.values()].every((test) => test(element)))
    return steps.reduce(
      (left, step) => step(left),
      instance === undefined ? found : found.slice(instance, instance + 1),
    )
  }
}

function textTest(how: string | undefined, wanted: string): (text: string) => boolean {
  if (how === 'Matches') {
    const pattern = wholeMatch(wanted)
    return (text) => pattern.test(text)
  }
  if (how === 'Contains') return (text) => text.toLowerCase().includes(wanted.toLowerCase())
  return how ? (text) => text.toLowerCase().startsWith(wanted.toLowerCase()) : (text) => text === wanted
}

/** Scrolls, and gives the selector of what the statement stands for: its last target, or else the list. */
function runScrollable([creation, ...calls]: Chain, phone: Phone, scanner: Scanner): Selector {
  const container = compile(creation?.args[0], scanner)
  const onScreen = (select: Selector): Element | undefined => select(subtreeOf(phone.look()))[0]
  const move = (pages: number): boolean => {
    const list = onScreen(container)
    return list !== undefined && scrollBy(phone, list, pages * list.rect.height)
  }
  const seek = (target: Selector): Selector => {
    if (!onScreen(target)) move(Number.NEGATIVE_INFINITY)
    while (!onScreen(target) && move(0.5));
    return target
  }
  const having = (method: string, value: Argument | undefined): Selector =>
    compile(
      [
        { method: 'UiSelector', args: [] },
        { method, args: value === undefined ? [] : [value] },
      ],
      scanner,
    )

  let result = container
  for (const { method, args } of calls) {
    const [first, second] = args
    const way = /^(?:scroll|fling)(Forward|Backward|ToEnd|ToBeginning)$/.exec(method)?.[1]
    const field = method.includes('Text') ? 'text' : 'description'
    if (way) move((/Forward|End/.test(way) ? 1 : -1) * (way.startsWith('To') ? Number.POSITIVE_INFINITY : 0.8))
    else if (method === 'scrollIntoView') result = seek(compile(first, scanner))
    else if (/^scroll(Text|Description)IntoView$/.test(method)) result = seek(having(field, first))
    else if (/^getChildBy(Text|Description)$/.test(method)) {
      const [child, content] = [
        compile(first, scanner),
        having(field === 'text' ? field : 'descriptionContains', second),
      ]
      result = seek((all) => child(all).filter((each) => content(subtreeOf(each)).length > 0))
    } else if (/^(getChildByInstance|ensureFullyVisible|setAsHorizontalList)$/.test(method)) {
      throw new Gap(`UiScrollable.${method}()`)
    } else if (!/^set(AsVerticalList|MaxSearchSwipes|SwipeDeadZonePercentage)$/.test(method)) {
      scanner.fail(`UiScrollable has no method ${method}`)
    }
  }
  return result
}
