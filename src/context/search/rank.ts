import path from 'node:path'
import MiniSearch from 'minisearch'
import { isRunnerConfig, matcherOf } from '../../grading/test-files.js'
import type { Texts } from '../project.js'
import type { ContextRequest } from '../provider.js'
import { type FileFacts, factsOf } from './code-map.js'
import { pathsIn, wordsOf } from './words.js'

export interface Index {
  search: MiniSearch
  facts: ReadonlyMap<string, FileFacts>
}

export interface Scored {
  path: string
  score: number
  breakdown: Record<string, number>
}

/** Each signal runs from 0 to 1 before it is weighed. */
const WEIGHTS = { text: 1, named: 1, symbols: 0.5, regressions: 0.6, annotation: 0.6, imports: 0.5, mentions: 0.3 }
/** Of configs and withdrawn documents, which share a task's words and seldom help with it. */
const WEIGHT_OF_BYSTANDER = 0.3
const WEIGHT_OF_LOG = 0.5
const WEIGHT_OF_SECOND_STEP = 0.7

type Signal = (file: string) => number

export function indexOf(files: Texts): Index {
  const search = new MiniSearch({ idField: 'path', fields: ['path', 'text'], tokenize: wordsOf })
  search.addAll([...files].map(([file, text]) => ({ path: file, text })))
  return { search, facts: new Map([...files.keys()].map((file) => [file, factsOf(file, files)])) }
}

/** Every file, the best first. */
export function rankFiles(request: ContextRequest, index: Index): Scored[] {
  const { task, log = '', files, regressions, annotations } = request
  const [inTask, inLog] = [textSignal(task, index), textSignal(log, index)]
  const [namedInTask, namedInLog] = [namedSignal(task, files), namedSignal(log, files)]
  const own: Record<string, Signal> = {
    text: (file) => Math.max(inTask(file), WEIGHT_OF_LOG * inLog(file)),
    named: (file) => Math.max(namedInTask(file), WEIGHT_OF_LOG * namedInLog(file)),
    symbols: symbolSignal(`${task}\n${log}`, index),
    regressions: regressionSignal(task, regressions),
    annotation: (file) => Number(annotations.some((annotation) => annotation.file === file)),
  }
  const direct = scoreAll(index, own)
  const best = direct[0]?.score || 1
  const strength = new Map(direct.map(({ path: file, score }) => [file, score / best]))
  const linked = { imports: linkSignal('imports', strength, index), mentions: linkSignal('mentions', strength, index) }
  return scoreAll(index, { ...own, ...linked })
}

function scoreAll({ facts }: Index, signals: Record<string, Signal>): Scored[] {
  const scored = [...facts].map(([file, { isWithdrawn }]) => {
    const scale = isWithdrawn || isRunnerConfig(file) || /(-lock\.\w+|\.lock)$/.test(file) ? WEIGHT_OF_BYSTANDER : 1
    const parts = Object.entries(WEIGHTS)
      .map(([name, weight]) => [name, rounded(scale * weight * (signals[name]?.(file) ?? 0))] as const)
      .filter(([, part]) => part > 0)
    return {
      path: file,
      score: rounded(parts.reduce((sum, [, part]) => sum + part, 0)),
      breakdown: Object.fromEntries(parts),
    }
  })
  return scored.sort((a, b) => b.score - a.score || (a.path < b.path ? -1 : 1))
}

function rounded(value: number): number {
  return Number(value.toFixed(4))
}

function textSignal(text: string, { search }: Index): Signal {
  const words = [...new Set(wordsOf(text))]
  const results = search.search(words.join(' '), { tokenize: () => words, boost: { path: 2 } })
  // The library multiplies by the number of words that match, which favours long files.
  const scores = new Map(results.map(({ id, score, queryTerms }) => [id, score / queryTerms.length]))
  const best = Math.max(0, ...scores.values())
  return (file) => (scores.has(file) ? (scores.get(file) ?? 0) / best : 0)
}

/** A name that fits many files, such as a folder's, says less about each. */
function namedSignal(text: string, files: Texts): Signal {
  const scores = new Map<string, number>()
  for (const name of pathsIn(text)) {
    const folder = name.replace(/\/?$/, '/')
    const fits = (file: string): boolean =>
      `/${name}`.endsWith(`/${file}`) ||
      file.startsWith(folder) ||
      (!files.has(name) && path.posix.basename(file) === name)
    const named = [...files.keys()].filter(fits)
    for (const file of named) scores.set(file, Math.max(scores.get(file) ?? 0, 1 / Math.sqrt(named.length)))
  }
  return (file) => scores.get(file) ?? 0
}

/** A plain word is a symbol only where it is written as code. */
function symbolSignal(text: string, { facts }: Index): Signal {
  const written = new Set(text.match(/\w*(?:[a-z][A-Z]|_)\w*|\w+(?=\()|(?<=`)\w+(?=`)/g))
  return (file) => Math.min(1, (facts.get(file)?.symbols.filter((symbol) => written.has(symbol)).length ?? 0) / 2)
}

/** What broke before may break again, and the more so when the words of that time return. */
function regressionSignal(task: string, regressions: ContextRequest['regressions']): Signal {
  const words = new Set(wordsOf(task))
  const weighed = regressions.map(({ summary, files }) => {
    const own = wordsOf(summary)
    return {
      isAmong: matcherOf(files),
      weight: (1 + own.filter((word) => words.has(word)).length / (own.length || 1)) / 2,
    }
  })
  return (file) => Math.max(0, ...weighed.filter(({ isAmong }) => isAmong(file)).map(({ weight }) => weight))
}

/** A file gains from the strongest that leads to it, and half as much from one that it leads to. */
function linkSignal(kind: 'imports' | 'mentions', strength: ReadonlyMap<string, number>, { facts }: Index): Signal {
  const gains = new Map<string, number>()
  const offer = (file: string, gain: number): unknown => gains.set(file, Math.max(gains.get(file) ?? 0, gain))
  for (const [file, links] of facts) {
    for (const target of links[kind]) {
      offer(target, strength.get(file) ?? 0)
      // An index file or a facade only leads on to the code that does the work.
      for (const next of facts.get(target)?.imports ?? [])
        offer(next, WEIGHT_OF_SECOND_STEP * (strength.get(file) ?? 0))
      offer(file, (strength.get(target) ?? 0) / 2)
    }
  }
  return (file) => gains.get(file) ?? 0
}
