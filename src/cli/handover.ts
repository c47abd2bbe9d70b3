import { randomInt } from 'node:crypto'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import path from 'node:path'
import fs from 'fs-extra'
import { z } from 'zod'
import { Terminal } from '../../reporters/terminal.js'
import { shellQuote } from '../agents/command-template.js'
import { loadApp } from '../apps/app.js'
import { placementOf, withHostedApp } from '../apps/hosted.js'
import { seedApp } from '../apps/seed.js'
import { withApp } from '../apps/start.js'
import { loadCatalog } from '../catalog/catalog.js'
import type { Fixture } from '../catalog/fixture.js'
import type { Config } from '../config/load.js'
import { LONGEST_HUNT_HOURS } from '../config/schema.js'
import { InputError } from '../errors.js'
import { testVariables } from '../grading/runners/run-tests.js'
import { bugGroupsOf, drawBugs } from '../hunt/key.js'
import { readJsonFile } from '../json-file.js'
import { displayPath, isInside, layoutOf } from '../paths.js'
import { caseId } from '../run/plan.js'
import { addBrowser, inspectHost } from '../sandbox/inspect-host.js'
import { createScratch } from '../sandbox/scratch.js'
import { createRunFolder, readTrial, toJson } from '../store/run-folder.js'
import { didYouMean } from '../text.js'
import { HANDOVER_FOLDER } from '../trial/play.js'
import { hostingOf } from '../vendors/hosting.js'
import { declaredDependencies } from '../workspace/dependencies.js'
import { readSourceTree } from '../workspace/provision.js'
import { copySupply, linkSiblings, supplyOf } from '../workspace/supply.js'
import { applyVariant } from '../workspace/variants.js'
import { projectConfig } from './project-config.js'
import { runErrand } from './start-vitest.js'

/** Writes an eval's workspace to a folder, and serves its app until Ctrl-C. On a folder that it made, it only serves. */
export async function prepare(cwd: string, evalId: string, given: string): Promise<void> {
  const { root, config } = await projectConfig(cwd)
  const fixture = fixtureNamed(root, evalId)
  const dir = path.resolve(cwd, given)
  const layout = layoutOf(root)
  if ([layout.evals, layout.fixtures].some((place) => isInside(dir, place))) {
    throw new InputError(`${given} is among the evals and their keys. Choose a folder elsewhere.`)
  }
  const isNew = preparedFor(dir) !== evalId
  if (isNew && existsSync(dir) && !(fs.statSync(dir).isDirectory() && fs.readdirSync(dir).length === 0)) {
    throw new InputError(`${given} exists and is not empty. Choose a new folder.`)
  }

  const scratch = await createScratch(root)
  try {
    if (isNew) await handOver(root, fixture, dir, path.join(scratch.dir, 'run'))
    if (isNew && fixture.hunt) {
      await fs.outputFile(
        path.join(dir, HANDOVER_FOLDER, 'hunt-seed'),
        `${config.settings.huntSeed ?? randomInt(1, 1e9)}\n`,
      )
    }
    const notes = displayPath(path.join(dir, HANDOVER_FOLDER))
    console.log(`The workspace is in ${displayPath(dir)}, and the task in ${notes}/prompt.md.`)
    if (isInside(dir, root))
      console.log('Warning: it is inside this project, so whoever works there can reach the key.')
    console.log(`When the work is done: npx qa-bench grade ${evalId} ${shellQuote(displayPath(dir))}`)
    await serve(fixture, dir, { root, config, scratchDir: scratch.dir })
  } finally {
    await scratch.remove()
  }
}

export async function grade(cwd: string, evalId: string, given: string, { json = false }): Promise<void> {
  const { root, config } = await projectConfig(cwd)
  fixtureNamed(root, evalId)
  const dir = path.resolve(cwd, given)
  if (!fs.statSync(dir, { throwIfNoEntry: false })?.isDirectory()) throw new InputError(`${given} is not a folder.`)
  const madeFor = preparedFor(dir) ?? evalId
  if (madeFor !== evalId) throw new InputError(`${given} was prepared for ${madeFor}, not for ${evalId}.`)

  const runDir = await createRunFolder(config.resultsDir, undefined)
  process.exitCode = await runErrand(
    root,
    { kind: 'grade', dir: fs.realpathSync(dir), huntSeed: huntSeedIn(dir) },
    [evalId],
    runDir,
  )
  const trial = readTrial(runDir, caseId(1))
  if (!trial) return
  if (json) process.stdout.write(toJson(trial))
  else new Terminal({ stream: process.stdout, live: false, showEveryCheck: true }).trialEnded(trial)
}

function fixtureNamed(root: string, evalId: string): Fixture {
  const { entries } = loadCatalog(layoutOf(root))
  const entry = entries.find((each) => each.evalId === evalId)
  if (entry?.kind === 'ready') return entry.fixture
  const known = entries.map((each) => each.evalId)
  throw new InputError(
    entry?.problem ?? `There is no eval "${evalId}".${didYouMean(evalId, known)} "qa-bench list" shows them.`,
  )
}

function preparedFor(dir: string): string | undefined {
  const marker = path.join(dir, HANDOVER_FOLDER, 'eval')
  return existsSync(marker) ? readFileSync(marker, 'utf8').trim() : undefined
}

/** The folder keeps the seed, so that it is graded on the bugs that it was served with. */
function huntSeedIn(dir: string): number | undefined {
  const file = path.join(dir, HANDOVER_FOLDER, 'hunt-seed')
  return existsSync(file) ? readJsonFile(file, z.int()) : undefined
}

/** Through a trial, since an eval may adjust its workspace before `agent.run()`. */
async function handOver(root: string, fixture: Fixture, dir: string, runDir: string): Promise<void> {
  const { evalId, logFile, repository } = fixture
  await runErrand(root, { kind: 'prepare', dir }, [evalId], runDir)
  const trial = readTrial(runDir, caseId(1))
  if (!trial?.failureTaxonomy.includes('handed-over')) {
    throw new InputError(`${evalId} could not be prepared${trial?.reason ? `: ${trial.reason}` : ''}.`)
  }
  const notes = path.join(dir, HANDOVER_FOLDER)
  const supply = supplyOf(repository, declaredDependencies(await readSourceTree(dir)), root)
  if (supply.names.length > 0) {
    await copySupply(supply, path.join(notes, 'install'))
    await fs.move(path.join(notes, 'install', 'node_modules'), path.join(dir, 'node_modules'))
    await fs.remove(path.join(notes, 'install'))
    await linkSiblings(supply, dir)
  }
  if (logFile) await fs.copy(logFile, path.join(notes, 'failure.log'))
  await fs.outputFile(path.join(notes, 'eval'), `${evalId}\n`)
}

async function serve(
  fixture: Fixture,
  dir: string,
  { root, config, scratchDir }: { root: string; config: Config; scratchDir: string },
): Promise<void> {
  const needsBrowser = fixture.requires.includes('browser')
  if (!fixture.app && !needsBrowser) return
  const bare = await inspectHost(root, scratchDir, config)
  const browser = needsBrowser ? await addBrowser(bare, config) : undefined
  const host = browser?.kind === 'found' ? browser.host : bare
  const announce = async (url?: string): Promise<void> => {
    const lines = Object.entries(testVariables(host, url)).map(
      ([name, value]) => `export ${name}=${shellQuote(value)}\n`,
    )
    await fs.outputFile(path.join(dir, HANDOVER_FOLDER, 'env.sh'), lines.join(''))
    console.log(`To run its tests, in that folder: . ${HANDOVER_FOLDER}/env.sh`)
  }
  if (!fixture.app) return announce()

  const stopped = Promise.race(['SIGINT', 'SIGTERM', 'SIGHUP'].map((signal) => once(process, signal)))
  const { signal } = new AbortController()
  const app = await loadApp(fixture.app.dir, fixture.app.bugs)
  // The bugs that "grade" draws, as the one trial of an errand.
  const bugs = drawBugs(bugGroupsOf(fixture), fixture.evalId, huntSeedIn(dir) ?? config.settings.huntSeed ?? 0, 1)
  const variables = { ...app.variables, ...fixture.hunt?.variables }
  const build = { ...app, variables, source: bugs.reduce(applyVariant, app.source) }
  const serve = async ({ url }: { url: string }): Promise<void> => {
    await announce(url)
    console.log(`The app is at ${url} until Ctrl-C. This command serves it again, and keeps the work.`)
    // Waiting for a signal keeps no process alive, and a hosted app is no child that would.
    const awake = setInterval(() => {}, 60_000)
    await stopped
    clearInterval(awake)
  }
  const [accounts, hosting] = [fixture.hunt?.accounts ?? [], hostingOf(config, scratchDir)]
  const placement = placementOf(build, fixture.hunt, hosting)
  const limitSeconds = config.settings.timeLimit ?? LONGEST_HUNT_HOURS * 3600
  if (placement) await withHostedApp(placement, { accounts, limitSeconds }, { hosting, signal }, serve)
  else await withApp(host, await seedApp(host, build, accounts, signal), signal, serve)
}
