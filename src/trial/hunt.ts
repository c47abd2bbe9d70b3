import { rename, writeFile } from 'node:fs/promises'
import type { HostReport } from '../accounting/observe.js'
import type { CommandAgent } from '../agents/agent.js'
import { type AppBuild, loadApp } from '../apps/app.js'
import { type HostedApp, isPublic, placementOf, withHostedApp } from '../apps/hosted.js'
import { seedApp } from '../apps/seed.js'
import { withApp } from '../apps/start.js'
import type { HuntTerms } from '../catalog/hunt-terms.js'
import { LONGEST_HUNT_HOURS } from '../config/schema.js'
import { fillBrief, inWords, WARNING, WARNING_SECONDS } from '../hunt/brief.js'
import { PACKAGE_OF_TOOL, PLAYWRIGHT_PACKAGE, setUpBrowser } from '../hunt/browser.js'
import { openFrontDesk } from '../hunt/front-desk.js'
import { type HostedBrowsers, withHostedBrowsers } from '../hunt/hosted-browsers.js'
import { Inbox } from '../hunt/inbox.js'
import { bugGroupsOf, drawBugs, type SeededBug } from '../hunt/key.js'
import { Redactor } from '../sandbox/redact.js'
import type { HuntWork } from '../store/hunt-schema.js'
import { caseFiles, toJson } from '../store/run-folder.js'
import type { Hosting } from '../vendors/hosting.js'
import { declaredDependencies } from '../workspace/dependencies.js'
import { applyVariant } from '../workspace/variants.js'
import { type Attempt, attempt } from './attempt.js'
import { attemptAtVendor, type Outing } from './hosted-attempt.js'
import type { Stage } from './perform.js'

export function bugsOnIn({ planned: { fixture }, trial, facilities }: Stage): SeededBug[] {
  return drawBugs(bugGroupsOf(fixture), fixture.evalId, facilities.execution.huntSeed, trial.seed)
}

/** What is known of a hunt before anything is found. */
export function startOfHunt(stage: Stage): HuntWork {
  const { huntSeed, timeLimit = LONGEST_HUNT_HOURS * 3600 } = stage.facilities.execution
  const bugsOn = bugsOnIn(stage).map(({ id }) => id)
  const nothing = { reachedLimit: false, savedAt: [], areasExplored: [], limitations: [] }
  return { seed: huntSeed, bugsOn, limitSeconds: timeLimit, ...nothing }
}

/** Why this agent cannot do this eval, where others can. */
export async function findBarrier(agent: CommandAgent, { planned, facilities }: Stage): Promise<string | undefined> {
  const { hunt, app } = planned.fixture
  const { hosting } = facilities.execution
  if (!hunt || !app) return agent.isHosted ? `${agent.family} does only hunts` : undefined
  if (!agent.isHosted && !hasHostedBrowser(agent, hosting)) return undefined
  const build = await loadApp(app.dir)
  if (isPublic(build, placementOf(build, hunt, hosting))) return undefined
  const advice = build.compose && hunt.method === 'labels' ? ': set BENCHMARK_APP_HOST=e2b' : ''
  return `${agent.isHosted ? agent.family : 'a hosted browser'} cannot reach an app on this machine${advice}`
}

function hasHostedBrowser({ browser }: CommandAgent, { browserHost }: Hosting): boolean {
  return browser !== undefined && browserHost !== 'local'
}

/** The app as an agent meets it. */
interface Site extends HostedApp {
  /** Its own first, then the other servers that its pages need. */
  origins: string[]
}

/** Launches an agent on a fresh app. The clock starts with the agent, once all else is ready. */
export async function attemptHunt(agent: CommandAgent, stage: Stage, hunt: HuntTerms): Promise<Attempt> {
  const { planned, facilities, cell, before } = stage
  const { execution, signal } = facilities
  const { hosting } = execution
  const packages = [PLAYWRIGHT_PACKAGE, ...(agent.browser ? [PACKAGE_OF_TOOL[agent.browser]] : [])]
  if (!agent.isHosted) await facilities.install(cell, [...declaredDependencies(before), ...packages], 'agent')

  const healthy = await loadApp(planned.fixture.app?.dir ?? '')
  const source = bugsOnIn(stage).reduce(applyVariant, healthy.source)
  const build: AppBuild = { ...healthy, source, variables: { ...healthy.variables, ...hunt.variables } }
  const use = (app: HostedApp): Promise<Attempt> =>
    explore(agent, stage, hunt, { ...app, origins: [app.url, ...(build.origins ?? [])] })
  const placement = placementOf(build, hunt, hosting)
  if (placement) return withHostedApp(placement, { ...hunt, ...startOfHunt(stage) }, { hosting, signal }, use)

  const run = async (): Promise<Attempt> => {
    const seeded = await facilities.holding('seed', () => seedApp(execution.host, build, hunt.accounts, signal))
    return withApp(execution.host, seeded, signal, use)
  }
  // There can be only one of an app that has an address or a folder of its own.
  return build.exclusive === undefined ? run() : facilities.holding(`app ${build.exclusive}`, run)
}

async function explore(agent: CommandAgent, stage: Stage, hunt: HuntTerms, site: Site): Promise<Attempt> {
  const { planned, trial, facilities, cell } = stage
  const { runDir, secrets, timeLimit, preventCheating, hosting } = facilities.execution
  const { limitSeconds } = startOfHunt(stage)
  const { origins } = site
  const files = caseFiles(runDir, trial.caseId)
  const redactor = new Redactor(secrets)
  // It brings in every adapter, which a worker otherwise never loads.
  const lessor = agent.isHosted && (await import('../agents/service-access.js')).lessorOf(agent, hosting)
  const prompt = fillBrief(planned.prompt, site.url, timeLimit) + (lessor ? `\n${lessor.vendor.filing}\n` : '')
  await writeFile(files.prompt, redactor.text(prompt))

  const inbox = new Inbox(cell.outside('project'), files.findings, redactor)
  const run = (browsers?: HostedBrowsers): Promise<Attempt> => {
    const afterwards = async (): Promise<HostReport> => {
      const [used, ofApp] = await Promise.all([browsers?.close(), site.findOutage?.()])
      const browserTime = used && { seconds: used.seconds, pricePerHour: hosting.browserPricePerHour }
      return { hostOutage: ofApp ?? used?.outage, browserTime }
    }
    const outing = { prompt, origins, inbox, afterwards, deadlineMs: limitSeconds * 1000 }
    return lessor
      ? attemptAtVendor(agent, lessor, outing, stage)
      : attemptHere(agent, hunt, { ...outing, browsers }, stage)
  }
  try {
    const allowedDomains = preventCheating ? origins.map((origin) => new URL(origin).hostname) : undefined
    const result = hasHostedBrowser(agent, hosting)
      ? await withHostedBrowsers({ seconds: limitSeconds, allowedDomains }, hosting, run)
      : await run()
    return { ...result, inbox }
  } finally {
    await inbox.stop()
  }
}

async function attemptHere(
  agent: CommandAgent,
  hunt: HuntTerms,
  { prompt, origins, inbox, afterwards, deadlineMs, browsers }: Outing & { browsers?: HostedBrowsers },
  { planned, trial, facilities, cell }: Stage,
): Promise<Attempt> {
  const { timeLimit, preventCheating } = facilities.execution
  const [[url = ''], limitSeconds] = [origins, deadlineMs / 1000]
  const timeLeft = (): string => {
    const seconds = Math.max(0, limitSeconds - inbox.elapsedMs / 1000)
    return timeLimit === undefined && seconds > WARNING_SECONDS ? '' : `${inWords(seconds)} left.`
  }
  const { findingTools } = await import('../hunt/finding-tools.js')
  const frontDesk = await openFrontDesk(findingTools(inbox, timeLeft))
  let warning: NodeJS.Timeout | undefined
  try {
    const fence = preventCheating ? { origins, deadEndUrl: frontDesk.deadEndUrl } : undefined
    const browser = await setUpBrowser(cell, agent.browser, fence, browsers?.cdpUrl)
    const mcpServers = { findings: { type: 'http', url: frontDesk.mcpUrl } as const, ...browser.mcpServers }
    const { accounts, entryPoints } = hunt
    await cell.makeFolders('task')
    await writeFile(cell.outside('task', 'mcp.json'), toJson({ mcpServers }))
    await writeFile(cell.outside('task', 'hunt.json'), toJson({ url, accounts, entryPoints, limitSeconds }))
    const warningFile = cell.inside('task', 'warning.txt')
    const warn = async (): Promise<void> => {
      await writeFile(cell.outside('task', 'draft.txt'), WARNING)
      await rename(cell.outside('task', 'draft.txt'), cell.outside('task', 'warning.txt'))
    }

    return await attempt(
      withoutProxyFor(agent, url),
      { ...trial, fixture: planned.fixture, prompt, hunt: { mcpServers, warningFile } },
      {
        ...facilities.attemptSetting(cell),
        ...{ deadlineMs, afterwards },
        ...(browsers && { signal: AbortSignal.any([facilities.signal, browsers.failed]) }),
        testVariables: {
          ...{ ...browser.variables, BASE_URL: url, HUNT_FILE: cell.inside('task', 'hunt.json') },
          ...{ HUNT_MCP_CONFIG: cell.inside('task', 'mcp.json'), HUNT_WARNING_FILE: warningFile },
        },
        onLaunch() {
          inbox.start()
          const delay = (limitSeconds - WARNING_SECONDS) * 1000
          // Unsealed, an agent can remove its own task folder.
          if (delay > 0) warning = setTimeout(() => warn().catch(() => {}), delay)
        },
      },
    )
  } finally {
    clearTimeout(warning)
    frontDesk.close()
  }
}

/** A company's proxy is for the agent's provider, and cannot reach this machine's servers. */
function withoutProxyFor(agent: CommandAgent, url: string): CommandAgent {
  const { variables } = agent
  if (!Object.keys(variables).some((name) => /^(https?|all)_proxy$/i.test(name))) return agent
  const direct = [variables.no_proxy, variables.NO_PROXY, '127.0.0.1', new URL(url).hostname].filter(Boolean).join()
  return { ...agent, variables: { ...variables, NO_PROXY: direct, no_proxy: direct } }
}
