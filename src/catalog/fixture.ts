import { existsSync } from 'node:fs'
import path from 'node:path'
import { InputError } from '../errors.js'
import { readJsonFile } from '../json-file.js'
import { displayPath, isInside, type Layout } from '../paths.js'
import type { ContextHints } from './context-hints.js'
import { type FixtureFile, fixtureFileSchema } from './fixture-schema.js'
import { HUNT_KEY_FILE, type HuntTerms, huntIdOf } from './hunt-terms.js'
import type { Repository } from './repository.js'
import type { Capability, Difficulty, GRADERS, Metric, Mode } from './vocabulary.js'

/** A checked `fixture.json`, with defaults filled in and paths resolved. */
export interface Fixture {
  evalId: string
  name: string
  mode: Mode
  task: string
  passCriteria: string[]
  failCriteria: string[]
  modifications: FixtureFile['modifications']
  capability: Capability
  difficulty: Difficulty
  metricIds: Metric[]
  suites: string[]
  gradedBy: (typeof GRADERS)[number]
  requires: string[]
  /** It has no eval file: `evalsFrom()` registers it. */
  isFromFolder: boolean
  dir: string
  projectDir: string
  keyDir: string
  templateDir?: string
  logFile?: string
  /** The app under test, and the bugs that are on while the agent works. */
  app?: { dir: string; bugs: string[] }
  hunt?: HuntTerms
  contextHints?: ContextHints
  /** Its `path` is absolute. */
  repository?: Repository
}

const CAPABILITY_OF_MODE: Record<Mode, Capability> = {
  build: 'test-authoring',
  fix: 'test-repair',
  plan: 'risk-planning',
  report: 'reporting-and-evidence',
  'test-feature': 'feature-validation',
  hunt: 'bug-finding',
}

/** Fixtures from a folder follow another tool's rules, under which a log or template that is missing is no error. */
export function loadFixture(layout: Layout, evalId: string, isFromFolder = false): Fixture {
  const dir = path.join(layout.tasks, evalId)
  const file = path.join(dir, 'fixture.json')
  const content = readJsonFile(file, fixtureFileSchema)
  const { mode, qaBench } = content
  const reject = (problem: string): never => {
    throw new InputError(`${displayPath(file)}: ${problem}`)
  }
  const existing = (target: string, role: string): string =>
    existsSync(target) ? target : reject(`${role} ${displayPath(target)} does not exist`)

  const optional = (target: string, role: string): string | undefined =>
    isFromFolder && !existsSync(target) ? undefined : existing(target, role)

  if (content.evalId !== evalId && !isFromFolder)
    reject(`"evalId" is "${content.evalId}", but its folder is named "${evalId}"`)
  const keyDir = path.join(dir, 'key')
  const logFile = path.resolve(dir, content.logsFile ?? 'failure.log')
  if (!isInside(logFile, dir) || isInside(logFile, keyDir)) reject('"logsFile" must be in the fixture, outside key/')

  const templateDir = content.baseTemplate
    ? optional(path.join(layout.templates, content.baseTemplate), 'the "baseTemplate"')
    : undefined
  const projectDir = path.join(dir, 'project')
  const difficulty = qaBench.difficulty ?? difficultyOfTier(content.tier)
  if (qaBench.hunt && mode !== 'hunt') reject('"qaBench.hunt" needs the mode "hunt"')
  const hunt = huntOf(evalId, qaBench, keyDir)
  const { repository } = qaBench
  const ofHunt = hunt && (hunt.method === 'replay' ? 'execution' : 'judge')
  return {
    evalId,
    name: content.name,
    mode,
    task: content.task,
    passCriteria: content.passCriteria,
    failCriteria: content.failCriteria,
    modifications: content.modifications,
    capability: qaBench.capability ?? CAPABILITY_OF_MODE[mode],
    difficulty,
    metricIds: qaBench.metricIds.length > 0 ? [...new Set(qaBench.metricIds)] : ['relevance', 'coverage'],
    suites: [...new Set([...impliedSuites(mode, difficulty), ...qaBench.suites])],
    gradedBy: ofHunt ?? (isFromFolder ? 'judge' : (qaBench.gradedBy ?? 'rules')),
    isFromFolder,
    requires: [...new Set([...qaBench.requires, ...(hunt ? ['browser'] : [])])],
    dir,
    // Git and npm drop empty folders, so a task that only uses its template may have no project/.
    projectDir: templateDir || hunt ? projectDir : existing(projectDir, 'the workspace folder'),
    keyDir,
    templateDir,
    logFile: content.logsFile || existsSync(logFile) ? optional(logFile, 'the "logsFile"') : undefined,
    app: qaBench.app
      ? { dir: existing(path.join(layout.apps, qaBench.app), 'the app'), bugs: qaBench.appBugs }
      : undefined,
    hunt,
    contextHints: qaBench.context,
    repository: repository && { ...repository, path: path.resolve(layout.root, repository.path) },
  }
}

function huntOf(evalId: string, { hunt, app = '' }: FixtureFile['qaBench'], keyDir: string): HuntTerms | undefined {
  const method = existsSync(path.join(keyDir, HUNT_KEY_FILE)) ? 'replay' : 'labels'
  const areaId = evalId.replace(huntIdOf(app, ''), '')
  return hunt && { ...hunt, app, areaId, method, variables: {}, otherAreas: [] }
}

/** The folders whose files decide what this eval does. */
export function foldersOf(fixture: Fixture): string[] {
  return [fixture.dir, fixture.templateDir, fixture.app?.dir].filter((dir) => dir !== undefined)
}

function impliedSuites(mode: Mode, difficulty: Difficulty): string[] {
  if (mode === 'hunt') return ['bug-hunt']
  return difficulty === 'unknown' ? ['qa-production'] : ['qa-production', `qa-${difficulty}`]
}

function difficultyOfTier(tier: FixtureFile['tier']): Difficulty {
  if (tier === null || tier === undefined) return 'unknown'
  if (tier <= 2) return 'low'
  if (tier <= 4) return 'medium'
  if (tier <= 6) return 'high'
  return tier <= 9 ? 'ultra' : 'max'
}
