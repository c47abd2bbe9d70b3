import { type Settings, variableName } from '../config/schema.js'
import { InputError } from '../errors.js'
import { count, didYouMean } from '../text.js'
import type { CatalogEntry } from './catalog.js'
import { slugOf } from './hunt-terms.js'

const STANDARD_SUITES = [
  'qa-production',
  'qa-low',
  'qa-medium',
  'qa-high',
  'qa-ultra',
  'qa-max',
  'qa-smoke',
  'qa-core',
  'qa-lifecycle-extended',
  'bug-hunt',
]

type SelectionSettings = Pick<Settings, 'evalIds' | 'evalOffset' | 'evalLimit' | 'extraEvalIds'>

export interface Selection {
  entries: CatalogEntry[]
  /** The suite's name when exactly one whole suite was asked for. */
  suite: string
}

/** Applies ids, offset, limit and extras, in that order. `all` leaves out hunts, except those that `isNamed`. */
export function selectEvals(
  catalog: CatalogEntry[],
  settings: SelectionSettings,
  isNamed: (entry: CatalogEntry) => boolean = () => false,
  origin?: string,
): Selection {
  const { evalIds, evalOffset, evalLimit, extraEvalIds } = settings
  const expand = (terms: string[], option: string): CatalogEntry[] => [
    ...new Set(terms.flatMap((term) => expandTerm(catalog, term, origin ?? variableName(option), isNamed))),
  ]

  const requested = expand(evalIds, 'evalIds')
  if (evalOffset > 0 && evalOffset >= requested.length) {
    throw new InputError(
      `BENCHMARK_EVAL_OFFSET is ${evalOffset}, but the selection has ${count(requested.length, 'eval')}.`,
    )
  }
  const page = requested.slice(evalOffset, evalLimit === 'all' ? undefined : evalOffset + evalLimit)
  const entries = [...new Set([...page, ...expand(extraEvalIds, 'extraEvalIds')])]

  const isWhole = evalIds.length === 1 && page.length === requested.length && entries.length === page.length
  const name = suiteName(evalIds[0] ?? '')
  const suite = name === 'all' ? 'qa-production' : suitesIn(catalog).find((known) => known === name)
  return { entries, suite: (isWhole && suite) || 'custom' }
}

function expandTerm(
  catalog: CatalogEntry[],
  term: string,
  setting: string,
  isNamed: (entry: CatalogEntry) => boolean,
): CatalogEntry[] {
  // Nobody can tell which suites a broken fixture is in, so it is in all of them and gets reported.
  const inSuite = (entry: CatalogEntry, suite: string): boolean =>
    entry.kind === 'broken' || entry.fixture.suites.includes(suite)

  if (term.toLowerCase() === 'all') return catalog.filter((entry) => inSuite(entry, 'qa-production') || isNamed(entry))
  const byId =
    catalog.find(({ evalId }) => evalId === term) ??
    catalog.find(({ evalId }) => evalId.toLowerCase() === term.toLowerCase())
  if (byId) return [byId]

  const suites = suitesIn(catalog)
  if (suites.includes(suiteName(term))) return catalog.filter((entry) => inSuite(entry, suiteName(term)))

  const hunts = catalog.filter((entry) => huntNamesOf(entry).includes(term.split('/').map(slugOf).join('/')))
  if (hunts.length > 0) return hunts

  const known = [
    ...catalog.flatMap((entry) => [entry.evalId, ...huntNamesOf(entry)]),
    ...suites.map((suite) => `suite:${suite}`),
  ]
  throw new InputError(
    `${setting} names "${term}", which is neither an eval nor a suite.${didYouMean(term, known)} "qa-bench list" shows them.`,
  )
}

/** A hunt answers to its app, its area, and `<app>/<area>`. */
function huntNamesOf(entry: CatalogEntry): string[] {
  const hunt = entry.kind === 'ready' ? entry.fixture.hunt : undefined
  if (!hunt) return []
  const app = slugOf(hunt.app)
  return [app, ...[hunt.areaId, hunt.area].map(slugOf).flatMap((area) => [area, `${app}/${area}`])]
}

function suiteName(term: string): string {
  return term.toLowerCase().replace(/^suite:/, '')
}

function suitesIn(catalog: CatalogEntry[]): string[] {
  const declared = catalog.flatMap((entry) => (entry.kind === 'ready' ? entry.fixture.suites : []))
  return [...new Set([...STANDARD_SUITES, ...declared])]
}
