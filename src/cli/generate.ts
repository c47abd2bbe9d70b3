import { existsSync, realpathSync, statSync } from 'node:fs'
import { access, constants } from 'node:fs/promises'
import path from 'node:path'
import { duration } from '../../reporters/format.js'
import { shellQuote } from '../agents/command-template.js'
import { loadConfig } from '../config/load.js'
import { findSecrets } from '../config/secrets.js'
import { InputError } from '../errors.js'
import { assertHasInstrumenter } from '../generate/code/mutants.js'
import { type Draft, KINDS, type Kind, type Material } from '../generate/kinds/lead.js'
import { gatherMaterial, leadsIn } from '../generate/material.js'
import { Prospector } from '../generate/prospector.js'
import { openRepository } from '../generate/repository/open.js'
import type { Runner } from '../generate/repository/test-setup.js'
import { writeEvals } from '../generate/suite-files.js'
import { groupBy } from '../groups.js'
import { displayPath, isInside, PACKAGE_NAME } from '../paths.js'
import { INTERRUPTED_EXIT_CODE } from '../plugin/signals.js'
import { inspectHost } from '../sandbox/inspect-host.js'
import { createScratch } from '../sandbox/scratch.js'
import { count, listSome, oneLine } from '../text.js'
import { findPackage } from '../workspace/dependencies.js'
import { projectConfig } from './project-config.js'
import { type ProofSetting, proveDrafts } from './prove-drafts.js'

export interface GenerateFlags {
  out: string
  count: number
  seed: number
  exclude: string[]
  runner?: Runner
}

interface Tally {
  kept: Draft[]
  /** Ids of those kept that the project had already. */
  present: string[]
  dropped: { kind: Kind; subject: string; reason: string }[]
}

/** Where drafts keep failing validation, more of them will too. */
const MOST_VALIDATIONS = 4
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP']

export async function generate(cwd: string, given: string, flags: GenerateFlags): Promise<void> {
  const startedAt = performance.now()
  const say = (line: string): void => console.error(`${duration(performance.now() - startedAt).padStart(7)}  ${line}`)
  const out = await writableFolder(path.resolve(cwd, flags.out))
  const isProject = existsSync(path.join(out, 'package.json')) && findPackage(PACKAGE_NAME, out) !== undefined
  const { root, config } = isProject ? await projectConfig(out) : { root: cwd, config: loadConfig(cwd, {}) }
  const secrets = findSecrets(config.everyValue, [])
  const snapshot = await openRepository(path.resolve(cwd, given), { ...flags, out, secrets })
  assertHasInstrumenter()

  const scratch = await createScratch(snapshot.repository.path)
  const interruption = new AbortController()
  const { signal } = interruption
  const interrupt = (): void => interruption.abort()
  for (const name of SIGNALS) process.on(name, interrupt)
  const tally: Tally = { kept: [], present: [], dropped: [] }
  try {
    const bare = await inspectHost(root, scratch.dir, config)
    if (bare.seal.kind === 'none') say(`The tests and their mutants run unsealed: ${bare.seal.reason}.`)
    say(`Copying ${count(snapshot.tree.size, 'file')} and the packages of ${snapshot.name}.`)
    const host = { ...bare, veiled: [...bare.veiled, snapshot.repository.path] }
    const silenceLimitMs = config.settings.gradeTimeoutSeconds * 1000
    const material = await gatherMaterial(snapshot, { host, signal, silenceLimitMs, seed: flags.seed, say })
    await fill(tally, material, { amount: flags.count, out, say, scratchDir: scratch.dir, root, config, signal })
  } catch (error) {
    if (!signal.aborted) throw error
  } finally {
    for (const name of SIGNALS) process.off(name, interrupt)
    await scratch.remove()
  }

  printTally(tally, out, performance.now() - startedAt)
  if (tally.kept.length > 0) printNextSteps(out, snapshot)
  if (signal.aborted) process.exitCode = INTERRUPTED_EXIT_CODE
  else if (tally.kept.length === 0) process.exitCode = 1
}

/** The real path of a folder that may not exist yet. */
async function writableFolder(dir: string): Promise<string> {
  if (!existsSync(dir)) return path.join(await writableFolder(path.dirname(dir)), path.basename(dir))
  const isWritable = await access(dir, constants.W_OK).then(
    () => true,
    () => false,
  )
  if (!isWritable || !statSync(dir).isDirectory())
    throw new InputError(`--out needs a folder to write to, and ${displayPath(dir)} is not one.`)
  return realpathSync(dir)
}

async function fill(
  { kept, present, dropped }: Tally,
  material: Material,
  {
    amount,
    out,
    say,
    ...setting
  }: Omit<ProofSetting, 'onProgress'> & { amount: number; out: string; say(line: string): void },
): Promise<void> {
  const prospector = new Prospector(leadsIn(material, amount), (kind, subject, result) => {
    if (result.status === 'dropped') dropped.push({ kind, subject, reason: result.reason })
    else say(`Drafted ${result.id}.`)
  })
  for (let round = 0; round < MOST_VALIDATIONS && !setting.signal.aborted; round++) {
    const finds = await prospector.find(
      amount - kept.length,
      kept.map(({ kind }) => kind),
    )
    if (finds.length === 0) return
    say(`Validating ${count(finds.length, 'eval')}.`)
    let shown = 0
    const onProgress = (done: number): void => {
      if (done > shown) say(`Validated ${done} of ${finds.length}.`)
      shown = done
    }
    const problems = await proveDrafts(
      finds.map(({ draft }) => draft),
      material,
      { ...setting, onProgress },
    )
    const proved = finds.map(({ draft }) => draft).filter(({ id }) => problems.get(id)?.length === 0)
    present.push(...(await writeEvals(out, proved, material)))
    kept.push(...proved)
    for (const { subject, draft } of finds) {
      const [problem] = problems.get(draft.id) ?? []
      if (problem) dropped.push({ kind: draft.kind, subject, reason: `it fails validation: ${oneLine(problem, 240)}` })
    }
  }
}

function printTally({ kept, present, dropped }: Tally, out: string, elapsedMs: number): void {
  for (const kind of KINDS) {
    const own = kept.filter((draft) => draft.kind === kind)
    console.log(`\n${kind}: ${own.length} kept`)
    for (const { id, difficulty } of own)
      console.log(`  ${difficulty.padEnd(7)} ${id}${present.includes(id) ? ' (already there)' : ''}`)
    const byReason = groupBy(
      dropped.filter((each) => each.kind === kind),
      ({ reason }) => reason,
    )
    for (const [reason, same] of [...byReason].sort(([a], [b]) => a.localeCompare(b, 'en'))) {
      console.log(`  dropped ${listSome(same.map(({ subject }) => oneLine(subject, 80)).sort(), 2)}: ${reason}`)
    }
  }
  console.log(
    `\nWrote ${count(kept.length - present.length, 'validated eval')} to ${displayPath(out)} in ${duration(elapsedMs)}.`,
  )
  if (present.length > 0) {
    console.log(
      `It had ${count(present.length, 'eval')} of the same id, left as they were. Delete one to have it written again.`,
    )
  }
}

function printNextSteps(out: string, { name, repository }: Pick<Material, 'name' | 'repository'>): void {
  if (isInside(out, path.join(repository.path, repository.tests.dir))) {
    const note = 'The fixtures hold copies of your tests. Keep fixtures/ out of your linter and type check'
    console.log(`${note}${repository.tests.runner === 'vitest' ? '' : ', and out of what your test runner searches'}.`)
  }
  const enter = out === process.cwd() ? '' : `cd ${shellQuote(displayPath(out))} && `
  if (!existsSync(path.join(out, 'package.json')) || !findPackage(PACKAGE_NAME, out)) {
    console.log(`To run them, make that folder a project: install ${PACKAGE_NAME} there, and run "npx qa-bench init".`)
  }
  console.log(`\nNext: ${enter}npx qa-bench run --fixtures suite:${name} --agent <your agents>`)
}
