import path from 'node:path'
import { type Agent, layerOf } from '../agents/agent.js'
import { playsOf } from '../agents/calibration.js'
import { buildPrompt, HUNT_ITERATIONS, iterationBudget } from '../agents/prompt.js'
import { isCalibrationAgent, resolveAgents } from '../agents/resolve.js'
import { type Catalog, type CatalogEntry, loadCatalog } from '../catalog/catalog.js'
import type { Fixture } from '../catalog/fixture.js'
import { selectEvals } from '../catalog/selection.js'
import { type Config, loadConfig } from '../config/load.js'
import { FREE_AGENTS, type QaBenchOptions } from '../config/schema.js'
import { splitMode } from '../context/modes.js'
import { InputError } from '../errors.js'
import { type JudgeSetup, judgeSetupOf } from '../judge/setup.js'
import { displayPath, layoutOf } from '../paths.js'
import type { Shard } from '../store/manifest-schema.js'
import { titleOf } from '../store/trial-schema.js'
import { count, listSome } from '../text.js'
import type { PlannedEval, PlannedTrial } from './context.js'
import { castOf } from './errands.js'
import { knownDurations, takeShard } from './shards.js'
import { storedEvals } from './stored-evals.js'

export interface RunRequest {
  root: string
  options: QaBenchOptions
  /** `unasked` is a run whose command line does not name evals. It never starts a paid agent. */
  occasion: 'asked' | 'unasked' | 'watch'
  /** The eval files that Vitest is about to run. */
  files: string[]
  fileFilters: string[]
  namePattern?: RegExp
  shard?: Omit<Shard, 'split'>
}

export interface Plan {
  root: string
  occasion: RunRequest['occasion']
  config: Config
  suite: string
  agents: Agent[]
  judge?: JudgeSetup
  /** Only the trials that pass Vitest's filters, numbered as in the whole selection. */
  evals: PlannedEval[]
  /** The files to load, in order. */
  files: string[]
  knownEvalIds: string[]
  shard?: Shard
  warnings: string[]
}

const MAX_TRIALS = 200_000

/** Decides what a run will do. It reads files and starts nothing. */
export function planRun(request: RunRequest): Plan {
  const { root, occasion, files, namePattern } = request
  const config = loadConfig(root, request.options)
  const warnings = [...config.warnings]
  const warn = (message: string): void => void warnings.push(message)
  const { errand } = config
  const judge = errand && errand.kind !== 'grade' ? undefined : judgeOf(request, config, warn)
  const catalog = loadCatalog(layoutOf(root))
  const common = { root, occasion, config, judge, knownEvalIds: catalog.entries.map(({ evalId }) => evalId), warnings }
  if (config.settings.scoreExisting) {
    const evals = storedEvals(config, catalog, warn)
    const needed = [...new Set(evals.map(({ file }) => file))]
    if (request.occasion !== 'asked' || namePattern || request.shard || needed.some((file) => !files.includes(file))) {
      throw new InputError(
        'A run is scored again as a whole, without filters, shards or watch mode: use "qa-bench score <run id>".',
      )
    }
    return { ...common, suite: 'stored work', agents: [], evals, files: needed }
  }

  const agents = errand ? castOf(errand) : resolveAgents(agentNames(request, config, warn), config, warn)
  if (config.settings.realOnly)
    refuseProxies(agents.filter(({ kind }) => kind === 'calibration').map(({ name }) => name))
  const { entries, suite } = selectEvals(catalog.entries, config.settings, (entry) => isNamed(entry, request))

  const size = entries.length * agents.length * config.seeds.length
  if (size > MAX_TRIALS)
    throw new InputError(`That is ${size} trials, and a run takes at most ${MAX_TRIALS}. Lower BENCHMARK_REPETITIONS.`)
  const isWanted = (trial: Parameters<typeof titleOf>[0]): boolean =>
    !namePattern || titleOf(trial).search(namePattern) !== -1

  let cases = 0
  const evals: PlannedEval[] = []
  const problems: string[] = []
  for (const entry of entries) {
    const { evalId, file } = entry
    if (entry.kind === 'broken') {
      const isInRun =
        files.includes(file) && agents.some(({ name }) => isWanted({ evalId, agent: name, repetition: 1 }))
      if (isInRun) problems.push(entry.problem)
      continue
    }
    const numbered = trialsOf(entry.fixture, errand ? castOf(errand, entry.fixture) : agents, config).map((trial) => ({
      caseId: caseId(++cases),
      ...trial,
    }))
    const trials = files.includes(file) ? numbered.filter(isWanted) : []
    if (trials.length === 0) continue
    evals.push({
      file,
      fixture: entry.fixture,
      prompt: buildPrompt(entry.fixture, config.settings.promptProfile),
      trials,
    })
  }
  if (problems.length > 0) throw new InputError(problems.join('\n'))
  if (evals.length === 0) throw new InputError(explainNoTrials(request, catalog, entries, agents))

  // A file in which no eval was found may not even parse, and only loading it shows why.
  const suspects =
    namePattern || suite !== 'qa-production' ? [] : catalog.unclaimedFiles.filter((file) => files.includes(file))
  // Some cheats of an errand are for hunts alone.
  const cast = errand ? agents.filter(({ name }) => trialsIn({ evals }).some(({ agent }) => agent === name)) : agents
  const own = request.shard ? takeShard(evals, request.shard, knownDurations(root, config)) : { evals }
  const toLoad = [...new Set([...suspects, ...own.evals.map(({ file }) => file)])]
  return { ...common, ...own, suite, agents: cast, files: toLoad }
}

export function refuseProxies(names: string[]): void {
  if (names.length === 0) return
  const agents = listSome([...new Set(names.map((name) => splitMode(name).agent))])
  throw new InputError(
    `BENCHMARK_REAL_ONLY (--real-only) refuses calibration agents and scripted models: ${agents}. Name real agents with --agent or BENCHMARK_AGENTS.`,
  )
}

export function caseId(number: number): string {
  return `case-${String(number).padStart(3, '0')}`
}

export function trialsIn({ evals }: Pick<Plan, 'evals'>): PlannedTrial[] {
  return evals.flatMap(({ trials }) => trials)
}

function agentNames({ occasion }: RunRequest, { settings }: Config, warn: (message: string) => void): string[] {
  if (occasion === 'watch') return settings.watchAgents
  const paid = settings.agents.filter((name) => !isCalibrationAgent(name))
  if (occasion === 'asked' || paid.length === 0) return settings.agents
  warn(
    `Left out ${paid.join(', ')}: an agent that may cost money starts only when asked for, as in "vitest run evals".`,
  )
  const free = settings.agents.filter(isCalibrationAgent)
  return free.length > 0 ? free : [...FREE_AGENTS]
}

/** A judge costs money too, so it is used only in a run that was asked for. */
function judgeOf({ occasion }: RunRequest, config: Config, warn: (message: string) => void): JudgeSetup | undefined {
  const { judgeProvider, judgeModel, judgeBaseUrl } = config.settings
  if (judgeProvider === undefined && (judgeModel ?? judgeBaseUrl) !== undefined) {
    warn('There is no judge, because BENCHMARK_JUDGE_PROVIDER is not set. It takes openai or google.')
  }
  if (occasion === 'asked') return judgeSetupOf(config)
  if (judgeProvider !== undefined)
    warn('Left out the judge, which is used only when asked for, as in "vitest run evals".')
  return undefined
}

/** Repetition by repetition, so that compared agents run side by side under the same conditions. */
function trialsOf(fixture: Fixture, agents: Agent[], { seeds, settings }: Config): Omit<PlannedTrial, 'caseId'>[] {
  const maxIterations = fixture.hunt ? HUNT_ITERATIONS : iterationBudget(fixture.difficulty, settings)
  const cast = agents.map((agent) => ({
    agent,
    plays: agent.kind === 'calibration' ? playsOf(agent, fixture) : [undefined],
  }))
  return seeds.flatMap((seed, round) =>
    cast.flatMap(({ agent, plays }) =>
      plays.map((play, index) => ({
        evalId: fixture.evalId,
        agent: agent.name,
        repetition: round * plays.length + index + 1,
        seed: (play?.kind === 'solution' ? play.seed : undefined) ?? seed,
        layer: layerOf(agent),
        maxIterations,
        play,
      })),
    ),
  )
}

/** A filter such as `evals` or `.eval.ts` fits every file, and so names none. */
function isNamed({ evalId, file }: CatalogEntry, { root, fileFilters, namePattern }: RunRequest): boolean {
  const everyFile = [path.join(root, 'evals/'), '.eval.ts']
  const namesFile = fileFilters.some(
    (filter) =>
      (file.includes(filter) || file.startsWith(path.resolve(filter))) &&
      !everyFile.some((part) => part.includes(filter) || part.startsWith(path.resolve(filter))),
  )
  const namesTitle = namePattern && (`${evalId}/`.search(namePattern) !== -1 || namePattern.source.includes(evalId))
  return namesFile || Boolean(namesTitle)
}

function explainNoTrials(request: RunRequest, catalog: Catalog, selected: CatalogEntry[], agents: Agent[]): string {
  const [example] = selected.filter(({ file }) => request.files.includes(file))
  if (agents.length === 0) return 'No trials: BENCHMARK_AGENTS names no agent.'
  if (selected.length === 0 && catalog.entries.length > 0)
    return 'No trials: no eval is in what BENCHMARK_EVAL_IDS names.'
  if (example && request.namePattern) {
    const title = titleOf({ evalId: example.evalId, agent: agents[0]?.name ?? '', repetition: 1 })
    const names = agents.map(({ name }) => name).join(', ')
    return `No trials: no title matches -t "${request.namePattern.source}". A title looks like ${title}; the agents are ${names}.`
  }
  if (request.files.every((file) => catalog.unclaimedFiles.includes(file))) {
    return `No trials: found no evalTest('<id>', ...) in ${listSome(request.files.map(displayPath))}.`
  }
  return `No trials: BENCHMARK_EVAL_IDS selects ${count(selected.length, 'eval')}, and none is in the files that Vitest was given.`
}
