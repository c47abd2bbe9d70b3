import type { Gate, RatedTrial } from '../../src/store/report-schema.js'

// What the page's script is given. Names are values in lists, never keys, so `__proto__` is a name like any other.

export const DATA_ID = 'page-data'
export const TRIALS_PER_PACK = 25

export function packId(pack: number): string {
  return `pack-${pack}`
}

export interface PageData {
  runId: string
  facts: string[]
  warnings: string[]
  gates: Gate[]
  /** Real agents first. The page shows one layer at a time. */
  layers: LayerView[]
  /** The details of the trial at index `i` are in pack `i / TRIALS_PER_PACK`. */
  trials: TrialSummary[]
  setup: TextTable[]
}

export interface LayerView {
  /** Only for calibration data. */
  proxyNote?: string
  headline: string
  conclusions: string[]
  leagues: LeagueView[]
  hunts?: HuntView
  modes?: { table: TextTable; note: string }
  notes: string[]
  differences: Estimate[]
  comparisons: TextTable
  heatMaps: HeatMap[]
  grid: Grid
  measures: TextTable[]
}

export interface TextTable {
  title: string
  /** The first row is the header. */
  rows: string[][]
}

export interface LeagueView {
  title: string
  standings: Standing[]
  table: TextTable
  /** The one to show first comes first. */
  tradeOffs: TradeOff[]
}

/** A mean with its interval, on the scale of 0 to 1. */
export interface Estimate {
  label: string
  mean: number | null
  ci95: [number, number] | null
  /** Its place in the palette. Without one it is grey. */
  color?: number
}

export type Standing = Estimate & { rank: string }

export interface TradeOff {
  measure: 'Cost' | 'Tokens' | 'Time'
  /** Cheapest first. */
  points: (Estimate & { mean: number; amount: number; isOnFrontier: boolean })[]
  summary: string
}

export interface HuntView {
  totals: TextTable
  areas: TextTable
  note: string
  curves: HuntCurves[]
}

export interface HuntCurves {
  axis: 'Minutes' | 'Dollars'
  curves: { label: string; color: number; points: { x: number; y: number }[] }[]
}

export interface HeatMap {
  title: string
  agents: string[]
  rows: { name: string; definition: string; cells: (Omit<Estimate, 'label'> & { n: number })[] }[]
}

export interface Grid {
  agents: string[]
  rows: GridRow[]
}

export interface GridRow {
  evalId: string
  name: string
  capability: string
  difficulty: string
  cells: GridCell[]
}

export interface GridCell {
  score: number | null
  text: string
  tone: RatedTrial['result']
  /** Indexes into `PageData.trials`. */
  trials: number[]
}

export interface TrialSummary extends Pick<RatedTrial, 'agent' | 'repetition' | 'result' | 'score' | 'timedOut'> {
  /** Unique, for links. */
  title: string
}

export interface Pack {
  prompts: string[]
  trials: TrialDetails[]
}

export interface TrialDetails {
  record: Omit<RatedTrial, 'artifactChecks'>
  changedFileCount: number
  /** Where the whole texts are. */
  folder: string | null
  /** An index into `Pack.prompts`. */
  prompt: number | null
  diff: string | null
  timeline: Step[]
}

export type Step = { type: 'gap'; steps: number } | TextStep | ToolStep

export interface TextStep {
  type: 'message' | 'reasoning'
  text: string
  nested?: boolean
}

export interface ToolStep {
  type: 'tool'
  name: string
  kind: string
  /** The command, the paths or the input. */
  text: string
  status?: 'ok' | 'error' | 'denied' | 'unknown'
  exitCode?: number
  output?: string
  nested?: boolean
}
