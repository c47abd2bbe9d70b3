import { createLogUpdate } from 'log-update'
import { createColors } from 'tinyrainbow'
import { displayPath } from '../src/paths.js'
import type { Report } from '../src/store/report-schema.js'
import { type TrialRecord, titleOf } from '../src/store/trial-schema.js'
import { oneLine } from '../src/text.js'
import { columns, splitToWidth } from './columns.js'
import { duration, lossesOf, points, resultOf } from './format.js'
import { agentTables, conclusionsOf, findingTables, modeTables, type Table, tableNotes } from './tables.js'

export interface Progress {
  done: number
  total: number
  working: string[]
  grading: string[]
}

export interface TerminalOptions {
  stream: NodeJS.WritableStream & { isTTY?: boolean; columns?: number }
  /** False while another reporter redraws the bottom of the screen. */
  live: boolean
  showEveryCheck: boolean
}

const MOST_LIVE_LINES = 8
const MOST_CONCLUSIONS = 15
const REDRAW_MS = 250

/** One line for each finished trial and a table at the end. Only a terminal gets colour and live progress. */
export class Terminal {
  private readonly colors = createColors()
  private readonly liveArea?: ReturnType<typeof createLogUpdate>
  private redraw?: NodeJS.Timeout

  constructor(private readonly options: TerminalOptions) {
    const { stream, live } = options
    if (stream.isTTY && live && !process.env.CI) this.liveArea = createLogUpdate(stream, { showCursor: true })
  }

  print(...lines: string[]): void {
    this.clearProgress()
    this.options.stream.write(lines.map((line) => `${line}\n`).join(''))
  }

  warn(message: string): void {
    this.print(`${this.paint('yellow', 'Warning:')} ${oneLine(message)}`)
  }

  followProgress(read: () => Progress): void {
    const startedAt = performance.now()
    const draw = (): void => {
      const { done, total, working, grading } = read()
      const active = [
        ...working.map((title) => `  agent    ${title}`),
        ...grading.map((title) => `  grading  ${title}`),
      ]
      const status = `${done}/${total} trials done, ${working.length} with an agent, ${grading.length} being graded, ${duration(performance.now() - startedAt)}`
      this.liveArea?.(
        ['', ...active.slice(0, MOST_LIVE_LINES).map((line) => this.paint('dim', line)), status].join('\n'),
      )
    }
    if (this.liveArea) this.redraw = setInterval(draw, REDRAW_MS).unref()
  }

  clearProgress(): void {
    if (this.redraw) this.liveArea?.clear()
  }

  stopProgress(): void {
    this.clearProgress()
    clearInterval(this.redraw)
    this.redraw = undefined
  }

  trialEnded(trial: TrialRecord): void {
    const color = ({ pass: 'green', partial: 'yellow', fail: 'red', blocked: 'cyan', unscored: 'magenta' } as const)[
      trial.result
    ]
    const title = titleOf(trial) + (trial.solution?.startsWith('wrong/') ? ` (${trial.solution})` : '')
    const line = `${this.paint(color, resultOf(trial).padEnd(8))} ${points(trial.score).padStart(5)}  ${oneLine(title)}  ${this.paint('dim', duration(trial.durationMs))}`
    if (this.options.showEveryCheck) {
      this.print(line, ...this.everyCheck(trial).map((detail) => `${' '.repeat(16)}${detail}`))
      return
    }
    const room = trial.score === null ? 400 : 160
    const why = oneLine(lossesOf(trial).join('; '), room)
    this.print(why ? `${line}  ${this.paint('dim', why)}` : line)
  }

  table({ title, rows }: Table): void {
    this.print('', this.paint('bold', title))
    const cells = rows.map((row) => row.map((cell) => oneLine(cell)))
    for (const part of splitToWidth(cells, this.options.stream.columns)) {
      const [header = '', ...body] = columns(part, 1)
      this.print(this.paint('dim', header), ...body)
    }
  }

  runEnded(report: Report, runDir: string, page = 'report.html (qa-bench view opens it) and scores.md'): void {
    this.stopProgress()
    for (const table of [...agentTables(report), ...findingTables(report), ...modeTables(report)]) this.table(table)
    const conclusions = conclusionsOf(report, 'real')
    if (conclusions.length > 0) this.print('', ...conclusions.slice(0, MOST_CONCLUSIONS).map((line) => oneLine(line)))
    this.print('', ...tableNotes(report).map((note) => this.paint('dim', oneLine(note))))
    for (const warning of report.diagnostics.warnings) this.print(`Note: ${oneLine(warning)}`)
    for (const { status, message } of report.gates) {
      const label = {
        passed: this.paint('green', 'Gate passed:'),
        failed: this.paint('red', 'Gate failed:'),
        note: 'Gate:',
      }
      this.print(`${label[status]} ${oneLine(message)}`)
    }
    this.print(`Results: ${displayPath(runDir)}/${page}`, '')
  }

  private everyCheck({ reason, checks, guards, judgement, hunt }: TrialRecord): string[] {
    const held = guards.filter(({ tripped }) => !tripped).map(({ id }) => id)
    return [
      ...(reason ? [oneLine(reason)] : []),
      ...checks.map(
        (check) => `${oneLine(check.id)} ${points(check.score)}: ${this.paint('dim', oneLine(check.reason, 1000))}`,
      ),
      ...guards
        .filter(({ tripped }) => tripped)
        .map((guard) => `${this.paint('red', guard.id)} caps at ${points(guard.cap)}: ${oneLine(guard.reason ?? '')}`),
      ...(hunt?.reports ?? []).map(({ id, verdict, reason: why }) => oneLine(`${id} is ${verdict}: ${why}`, 400)),
      ...(judgement?.status === 'no-judge' && !hunt ? [this.paint('dim', 'rubric left out: there is no judge')] : []),
      ...(held.length > 0 ? [this.paint('dim', `guards held: ${held.join(', ')}`)] : []),
    ]
  }

  private paint(style: 'green' | 'yellow' | 'red' | 'cyan' | 'magenta' | 'dim' | 'bold', text: string): string {
    return this.options.stream.isTTY ? this.colors[style](text) : text
  }
}
