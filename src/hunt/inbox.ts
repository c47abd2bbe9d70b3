import { constants } from 'node:fs'
import { lstat, readdir, readFile } from 'node:fs/promises'
import path from 'node:path'
import pLimit from 'p-limit'
import type { Redactor } from '../sandbox/redact.js'
import type { BugReport, Coverage, HuntWork } from '../store/hunt-schema.js'
import { toJson, writeAtomically } from '../store/run-folder.js'
import { filterTree, overlay, type Tree, type TreeEntry, textOf } from '../workspace/tree.js'
import { FINDINGS_FOLDER, findingIdOf, isReportFile, MOST_FINDINGS, readFindings, reportFile } from './findings.js'

export const LARGEST_FINDING_BYTES = 200_000

const POLL_MS = 500
const MOST_WATCHED_FILES = 4 * MOST_FINDINGS

/**
 * Takes an agent's findings as they come, from its tools and from its folder, and keeps a timed copy on disk.
 * It never writes to the workspace, where a link could lead anywhere.
 */
export class Inbox {
  readonly coverage: Coverage = { areasExplored: [], limitations: [] }

  private readonly watched = new Map<string, { stamp: string; entry: TreeEntry }>()
  /** What a tool said last about a report file, until the agent writes that file itself. Null removes it. */
  private readonly submitted = new Map<string, TreeEntry | null>()
  private readonly savedAt = new Map<string, number>()
  private readonly inTurn = pLimit(1)
  private startedAt = performance.now()
  private poll?: NodeJS.Timeout

  constructor(
    private readonly workspace: string,
    private readonly copyFile: string,
    private readonly redactor: Redactor,
  ) {}

  get elapsedMs(): number {
    return Math.round(performance.now() - this.startedAt)
  }

  start(): void {
    this.startedAt = performance.now()
    // A file that cannot be read now is read with the whole workspace, at the end.
    const look = (): void => void (this.inTurn.activeCount === 0 && this.change(() => false).catch(() => {}))
    this.poll = setInterval(look, POLL_MS)
  }

  async stop(): Promise<void> {
    clearInterval(this.poll)
    await this.change(() => true)
  }

  /** False when there is no room for another finding. */
  submit(id: string, bug: BugReport, reproduction?: string): Promise<boolean> {
    return this.change(() => {
      const [file, entry] = reportFile(id, { ...bug, reproduction })
      const reports = [...this.files().keys()].filter(isReportFile)
      if (reports.length >= MOST_FINDINGS && !reports.includes(file)) return false
      this.submitted.set(file, entry)
      this.savedAt.set(id, this.elapsedMs)
      return true
    })
  }

  /** False when there is no such finding. */
  remove(id: string): Promise<boolean> {
    return this.change(() => {
      const [file] = reportFile(id, {})
      return this.files().has(file) && Boolean(this.submitted.set(file, null))
    })
  }

  async recordCoverage({ areasExplored, limitations }: Coverage): Promise<void> {
    const added = (known: string[], more: string[]): string[] =>
      [...new Set([...known, ...more.map((text) => this.redactor.text(text))])].slice(0, MOST_FINDINGS)
    await this.change(() => {
      this.coverage.areasExplored = added(this.coverage.areasExplored, areasExplored)
      this.coverage.limitations = added(this.coverage.limitations, limitations)
      return true
    })
  }

  /** The findings as they were last seen. */
  files(): Tree {
    return this.laidOver(new Map([...this.watched].map(([file, { entry }]) => [file, entry])))
  }

  /** A workspace, with what was done through the tools. */
  laidOver(tree: Tree): Tree {
    const saved = [...this.submitted].flatMap(([file, entry]) => (entry ? [[file, entry] as const] : []))
    return overlay(
      filterTree(tree, (file) => !this.submitted.has(file)),
      new Map(saved),
    )
  }

  /** What was fetched after the agent had ended was there by then. */
  times(endMs = Number.POSITIVE_INFINITY): HuntWork['savedAt'] {
    return [...this.savedAt].map(([id, atMs]) => ({ id: this.redactor.text(id), atMs: Math.min(atMs, endMs) }))
  }

  /** Catches up with the folder, acts, and has the copy on disk before it returns. */
  private change(act: () => boolean): Promise<boolean> {
    return this.inTurn(async () => {
      const hasNews = await this.readFolder()
      const hasActed = act()
      if (hasNews || hasActed) await this.writeCopy()
      return hasActed
    })
  }

  private async readFolder(): Promise<boolean> {
    const folder = path.join(this.workspace, FINDINGS_FOLDER)
    const isFolder = (await lstat(folder).catch(() => undefined))?.isDirectory()
    const names = isFolder ? await readdir(folder).catch(() => []) : []
    const files = names.map((name) => `${FINDINGS_FOLDER}/${name}`).filter(findingIdOf)
    const gone = [...this.watched.keys()].filter((file) => !files.includes(file))
    for (const file of gone) this.watched.delete(file)

    let hasNews = gone.length > 0
    for (const file of files.slice(0, MOST_WATCHED_FILES)) {
      const absolute = path.join(this.workspace, file)
      const stats = await lstat(absolute).catch(() => undefined)
      const [stamp, known] = [`${stats?.ctimeMs} ${stats?.size}`, this.watched.get(file)]
      if (!stats?.isFile() || stats.size > LARGEST_FINDING_BYTES || known?.stamp === stamp) continue
      const flag = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK
      const content = await readFile(absolute, { flag }).catch(() => undefined)
      if (!content) continue
      this.watched.set(file, { stamp, entry: { type: 'file', content, executable: false } })
      if (known?.entry.type === 'file' && known.entry.content.equals(content)) continue
      this.submitted.delete(file)
      this.savedAt.set(findingIdOf(file) ?? file, this.elapsedMs)
      hasNews = true
    }
    return hasNews
  }

  private async writeCopy(): Promise<void> {
    const { findings, workspace } = readFindings(this.files())
    const bugs = findings.map(({ id, report, script }) => ({
      id,
      atMs: this.savedAt.get(id),
      bug: report,
      reproduction: script && textOf(workspace, script),
    }))
    await writeAtomically(this.copyFile, this.redactor.text(toJson({ bugs, ...this.coverage })))
  }
}
