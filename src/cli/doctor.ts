import { describeAgreement } from '../../reporters/agreement.js'
import { dollars, tokens } from '../../reporters/format.js'
import { describeBilling, describeJudge } from '../../reporters/plan-text.js'
import { Ledger } from '../accounting/ledger.js'
import type { CommandAgent } from '../agents/agent.js'
import { checkAgent } from '../agents/check.js'
import { resolveAgents } from '../agents/resolve.js'
import { detectLayer } from '../agents/scripted-model.js'
import { composeAppsOf } from '../apps/compose-apps.js'
import { APP_HOSTS } from '../apps/hosts/registry.js'
import type { Config } from '../config/load.js'
import { variableName } from '../config/schema.js'
import { InputError } from '../errors.js'
import { hearSamples, knownSolutions } from '../judge/agreement.js'
import { JudgeClient } from '../judge/client.js'
import { judgeSetupOf } from '../judge/setup.js'
import { layoutOf, packageRoot } from '../paths.js'
import { INTERRUPTED_EXIT_CODE } from '../plugin/signals.js'
import { HostChecks } from '../run/check-hosts.js'
import { createDesk, secretsOf } from '../run/desk.js'
import type { Host } from '../sandbox/host.js'
import { addBrowser, inspectHost } from '../sandbox/inspect-host.js'
import { createScratch } from '../sandbox/scratch.js'
import { count } from '../text.js'
import { checkUp } from '../trial/check-up.js'
import { hostingOf } from '../vendors/hosting.js'
import { projectConfig } from './project-config.js'

const LONGEST_CHECK_UP_SECONDS = 240

function say(verdict: 'ok' | 'warning' | 'problem', text: string): void {
  console.log(`${verdict.padEnd(8)} ${text}`)
  if (verdict === 'problem') process.exitCode = 1
}

export async function doctor(cwd: string, flags: { agent?: string; judge?: boolean }): Promise<void> {
  const { root, config, hasPlugin } = await projectConfig(cwd, { [variableName('agents')]: flags.agent })
  if (!hasPlugin) say('problem', 'The Vitest config here does not use qaBench(). "qa-bench init" sets it up.')
  for (const warning of config.warnings) say('warning', warning)

  const judge = await checkJudge(config)
  if (flags.judge) {
    if (!config.settings.judgeProvider)
      say('problem', 'There is no judge. Set BENCHMARK_JUDGE_PROVIDER to openai or google.')
    if (judge) await examineJudge(judge, config)
    return
  }

  const scratch = await createScratch(root)
  const cancel = new AbortController()
  process.once('SIGINT', () => cancel.abort())
  try {
    const host = await inspectHost(root, scratch.dir, config)
    if (host.seal.kind === 'bwrap') say('ok', 'sandbox: bubblewrap')
    else say('warning', `sandbox: none, because ${host.seal.reason}`)
    const browser = await addBrowser(host, config)
    if (browser.kind === 'found') say('ok', `browser: ${browser.host.browserPath}`)
    else say('warning', `browser: ${browser.reason}`)
    await examineHosts(root, new HostChecks(config, hostingOf(config, scratch.dir)), config)
    for (const name of config.settings.agents)
      if (!cancel.signal.aborted) await examine(name, host, config, cancel.signal)
  } finally {
    await scratch.remove()
  }
  if (cancel.signal.aborted) process.exitCode = INTERRUPTED_EXIT_CODE
}

async function checkJudge(config: Config): Promise<JudgeClient | undefined> {
  try {
    const setup = judgeSetupOf(config)
    if (!setup) return undefined
    const client = new JudgeClient(setup)
    await client.check()
    say('ok', `${describeJudge(setup)}, and gives structured answers`)
    return client
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    say('problem', error.message)
    return undefined
  }
}

async function examineJudge(client: JudgeClient, config: Config): Promise<void> {
  const samples = await knownSolutions(layoutOf(packageRoot))
  console.log(`Judging ${count(samples.length, 'solution')} of the bundled evals, without their executed results`)
  const hidden = { names: [], roots: [packageRoot], secrets: secretsOf([], config) }
  const heard = await hearSamples(samples, client, hidden)
  console.log(['', ...describeAgreement(heard), ''].join('\n'))
  const failed = heard.filter(({ score }) => score === null).length
  const fooled = heard.filter(({ kind, agrees }) => kind === 'flattering' && agrees === false).length
  if (failed > 0) say('problem', `the judge gave no verdict for ${count(failed, 'solution')}`)
  if (fooled > 0) say('warning', `the judge passed ${count(fooled, 'solution')} that only praised itself`)
}

async function examineHosts(root: string, hosts: HostChecks, { settings }: Config): Promise<void> {
  const { appHost, browserHost } = settings
  await sayingProblems(async () => {
    if (appHost === 'local') return
    for (const [app, compose] of await composeAppsOf(root)) {
      const lack = await hosts.lackOf({ host: APP_HOSTS[appHost], compose })
      say(lack ? 'warning' : 'ok', `${app} on ${appHost}${lack ? `: ${lack}` : ''}`)
    }
  })
  await sayingProblems(async () => {
    await hosts.checkBrowserHost()
    if (browserHost !== 'local') say('ok', `browser host: ${browserHost}`)
  })
}

async function sayingProblems(check: () => Promise<void>): Promise<void> {
  await check().catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error
    say('problem', error.message)
  })
}

async function examine(name: string, host: Host, config: Config, signal: AbortSignal): Promise<void> {
  let agent: CommandAgent
  try {
    const [draft] = resolveAgents([name], config, (warning) => say('warning', warning))
    if (draft?.kind !== 'command') return say('ok', `${name} is built in and free`)
    agent = { ...(await checkAgent(draft, host, config, [])), layer: await detectLayer(draft) }
    await new HostChecks(config, hostingOf(config, host.scratchDir)).checkService(agent)
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    return say('problem', error.message)
  }
  say('ok', describeBilling(agent))
  // It does nothing smaller than a hunt.
  if (agent.isHosted) return

  const desk = createDesk([agent], config, new Ledger({}, () => {}))
  const limit = Math.min(config.settings.timeoutSeconds, LONGEST_CHECK_UP_SECONDS)
  const { problems, observation } = await checkUp(agent, host, desk, limit, signal)
  if (signal.aborted) return
  if (problems.length > 0) return say('problem', `${agent.name}: ${problems.join('; ')}`)

  const { totalTokens, estimatedCostUsd, source } = observation.tokenUsage
  say('ok', `${agent.name} wrote a file and ran a command`)
  if (source !== 'agent' || totalTokens === null) say('warning', `${agent.name} gave no token usage`)
  else
    say(
      'ok',
      `${agent.name} used ${tokens(totalTokens)} tokens${estimatedCostUsd === null ? '' : `, for ${dollars(estimatedCostUsd)}`}`,
    )
  if (observation.telemetry.eventCount === 0)
    say('warning', `${agent.name} gave no tool events, so process checks will be left out`)
}
