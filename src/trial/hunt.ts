import { rename, writeFile } from 'node:fs/promises'
import type { CommandAgent } from '../agents/agent.js'
import { type AppBuild, loadApp } from '../apps/app.js'
import { seedApp } from '../apps/seed.js'
import { withApp } from '../apps/start.js'
import type { HuntTerms } from '../catalog/hunt-terms.js'
import { LONGEST_HUNT_HOURS } from '../config/schema.js'
import { fillBrief, inWords, WARNING, WARNING_SECONDS } from '../hunt/brief.js'
import { PACKAGE_OF_TOOL, PLAYWRIGHT_PACKAGE, setUpBrowser } from '../hunt/browser.js'
import { openFrontDesk } from '../hunt/front-desk.js'
import { Inbox } from '../hunt/inbox.js'
import { bugGroupsOf, drawBugs, type SeededBug } from '../hunt/key.js'
import { Redactor } from '../sandbox/redact.js'
import type { HuntWork } from '../store/hunt-schema.js'
import { caseFiles, toJson } from '../store/run-folder.js'
import { declaredDependencies } from '../workspace/dependencies.js'
import { applyVariant } from '../workspace/variants.js'
import { type Attempt, attempt } from './attempt.js'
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

/** Launches an agent on a fresh app. The clock starts with the agent, once all else is ready. */
export async function attemptHunt(agent: CommandAgent, stage: Stage, hunt: HuntTerms): Promise<Attempt> {
  const { planned, facilities, cell, before } = stage
  const { execution, signal } = facilities
  const packages = [PLAYWRIGHT_PACKAGE, ...(agent.browser ? [PACKAGE_OF_TOOL[agent.browser]] : [])]
  await facilities.install(cell, [...declaredDependencies(before), ...packages], 'agent')

  const healthy = await loadApp(planned.fixture.app?.dir ?? '')
  const source = bugsOnIn(stage).reduce(applyVariant, healthy.source)
  const build: AppBuild = { ...healthy, source, variables: { ...healthy.variables, ...hunt.variables } }
  const run = async (): Promise<Attempt> => {
    const seeded = await facilities.holding('seed', () => seedApp(execution.host, build, hunt.accounts, signal))
    return withApp(execution.host, seeded, signal, ({ url }) =>
      explore(agent, stage, hunt, [url, ...(build.origins ?? [])]),
    )
  }
  // There can be only one of an app that has an address or a folder of its own.
  return build.exclusive === undefined ? run() : facilities.holding(`app ${build.exclusive}`, run)
}

async function explore(
  agent: CommandAgent,
  stage: Stage,
  hunt: HuntTerms,
  origins: [string, ...string[]],
): Promise<Attempt> {
  const [url] = origins
  const { planned, trial, facilities, cell } = stage
  const { runDir, secrets, timeLimit, preventCheating } = facilities.execution
  const { limitSeconds } = startOfHunt(stage)
  const files = caseFiles(runDir, trial.caseId)
  const redactor = new Redactor(secrets)
  const prompt = fillBrief(planned.prompt, url, timeLimit)
  await writeFile(files.prompt, redactor.text(prompt))

  const inbox = new Inbox(cell.outside('project'), files.findings, redactor)
  const timeLeft = (): string => {
    const seconds = Math.max(0, limitSeconds - inbox.elapsedMs / 1000)
    return timeLimit === undefined && seconds > WARNING_SECONDS ? '' : `${inWords(seconds)} left.`
  }
  const { findingTools } = await import('../hunt/finding-tools.js')
  const frontDesk = await openFrontDesk(findingTools(inbox, timeLeft))
  let warning: NodeJS.Timeout | undefined
  try {
    const fence = preventCheating ? { origins, deadEndUrl: frontDesk.deadEndUrl } : undefined
    const browser = await setUpBrowser(cell, agent.browser, fence)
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

    const result = await attempt(
      withoutProxyFor(agent, url),
      { ...trial, fixture: planned.fixture, prompt, hunt: { mcpServers, warningFile } },
      {
        ...facilities.attemptSetting(cell),
        deadlineMs: limitSeconds * 1000,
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
    return { ...result, inbox }
  } finally {
    clearTimeout(warning)
    frontDesk.close()
    await inbox.stop()
  }
}

/** A company's proxy is for the agent's provider, and cannot reach this machine's servers. */
function withoutProxyFor(agent: CommandAgent, url: string): CommandAgent {
  const { variables } = agent
  if (!Object.keys(variables).some((name) => /^(https?|all)_proxy$/i.test(name))) return agent
  const direct = [variables.no_proxy, variables.NO_PROXY, '127.0.0.1', new URL(url).hostname].filter(Boolean).join()
  return { ...agent, variables: { ...variables, NO_PROXY: direct, no_proxy: direct } }
}
