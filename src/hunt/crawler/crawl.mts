import { type Control, type Journey, type Route, shapeOf, type Visitor } from './steps.mjs'

const MOST_ROUTES = 150
const MOST_PRESSES = 4
/** A reproduction repeats every change, and has to end in time. */
const MOST_CHANGES = 15

const ENDS_SESSION = /(sign|log) ?(out|off)/i
const TAKES_AWAY = /remove|delete|cancel|clear|withdraw|reject|discard/i

/** Goes breadth first: links, then buttons, and last the buttons that may take away what the others need. */
export async function crawl(
  visitor: Visitor,
  entries: string[],
  onSymptom: (symptom: string, journey: Omit<Journey, 'account'>) => void,
  isTimeUp: () => boolean,
): Promise<number> {
  const starts = (): Route[] => entries.map((open) => ({ open, press: [] }))
  const [links, buttons, removals]: [Route[], Route[], Route[]] = [starts(), [], []]
  const [tried, seen] = [new Set<string>(), new Set<string>()]
  const changes: Route[] = []
  let changesLookedAt = 0

  function next(): Route | undefined {
    if (links.length + buttons.length === 0 && changes.length > changesLookedAt) {
      // A change may have put something new on a page that was seen already.
      changesLookedAt = changes.length
      links.push(...starts())
    }
    return links.shift() ?? (changes.length < MOST_CHANGES ? (buttons.shift() ?? removals.shift()) : undefined)
  }

  let visits = 0
  for (let route = next(); route && visits < MOST_ROUTES && !isTimeUp(); route = next()) {
    visits++
    const isComplete = await visitor.follow(route)
    // Several symptoms of one step are most likely one bug.
    const symptoms = [...visitor.symptoms]
    if (symptoms[0] && !symptoms.some((symptom) => seen.has(symptom)))
      onSymptom(symptoms[0], { earlier: [...changes], route })
    for (const symptom of symptoms) seen.add(symptom)
    if (visitor.hasChangedData) changes.push(route)
    if (!isComplete || visitor.hasChangedData || route.press.length >= MOST_PRESSES) continue

    for (const { text, target } of await visitor.controls()) {
      const key = keyOf({ text, target }, visitor.page.url())
      if (ENDS_SESSION.test(text) || tried.has(key)) continue
      tried.add(key)
      const queue = target !== undefined ? links : TAKES_AWAY.test(text) ? removals : buttons
      queue.push({ open: route.open, press: [...route.press, { text, target }] })
    }
  }
  return visits
}

/** "Remove Mug" and "Remove Pen" on one kind of page are one button. */
function keyOf({ text, target }: Control, url: string): string {
  return target ?? `${shapeOf(url).split('?')[0]} ${text.replace(/(:| [A-Z#]).*/, '')}`
}
