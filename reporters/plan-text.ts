import type { CommandAgent } from '../src/agents/agent.js'
import { asWord } from '../src/agents/command-template.js'
import { invocationOf, placesUnder } from '../src/agents/invocation.js'
import { profileOf } from '../src/agents/profile.js'
import { LONGEST_HUNT_HOURS } from '../src/config/schema.js'
import { splitMode } from '../src/context/modes.js'
import type { JudgeSetup } from '../src/judge/setup.js'
import type { PlannedEval, PlannedTrial } from '../src/run/context.js'
import { secretsOf } from '../src/run/desk.js'
import { type Plan, trialsIn } from '../src/run/plan.js'
import { Redactor } from '../src/sandbox/redact.js'
import { titleOf } from '../src/store/trial-schema.js'
import { count, oneLine } from '../src/text.js'
import { duration } from './format.js'

/** What is about to run and, where an agent may cost money, how long that can take. */
export function describePlan(plan: Plan, alreadyScored: ReadonlySet<string> = new Set()): string[] {
  const {
    parallelism,
    timeoutSeconds,
    timeLimit = LONGEST_HUNT_HOURS * 3600,
    scoreExisting,
    maxLoops,
  } = plan.config.settings
  const shard = plan.shard ? `, shard ${plan.shard.index}/${plan.shard.count}` : ''
  const trials = trialsIn(plan)
  const agents = [...new Set(trials.map(({ agent }) => agent))]
  const canRun = ({ blockedBy, fixture }: PlannedEval): boolean =>
    !blockedBy && !scoreExisting && (fixture.gradedBy !== 'judge' || plan.judge !== undefined)
  const worstCase = (noun: string, evals: PlannedEval[], seconds: number): string[] => {
    const launchesOf = ({ agent }: PlannedTrial): number =>
      noun !== 'hunt' && splitMode(agent).mode === 'loop-enabled-harness' ? maxLoops : 1
    const length = trialsIn({ evals: evals.filter(canRun) })
      .filter(({ play, caseId }) => !play && !alreadyScored.has(caseId))
      .reduce((sum, trial) => sum + launchesOf(trial), 0)
    const total = duration(Math.ceil(length / parallelism) * seconds * 1000)
    return length > 0
      ? [
          `${count(length, noun)}, ${parallelism} at a time, ${seconds} s each at most: worst case ${total}, plus grading and retries after outages`,
        ]
      : []
  }
  return [
    `${count(trials.length, 'trial')} of ${count(plan.evals.length, 'eval')} (${plan.suite}${shard}) with ${agents.join(', ')}`,
    ...(alreadyScored.size > 0 ? [`Resuming: ${count(alreadyScored.size, 'trial')} already scored`] : []),
    ...worstCase(
      'agent run',
      plan.evals.filter(({ fixture }) => !fixture.hunt),
      timeoutSeconds,
    ),
    ...worstCase(
      'hunt',
      plan.evals.filter(({ fixture }) => fixture.hunt),
      timeLimit,
    ),
    ...new Set(
      plan.agents.flatMap((agent) =>
        agent.kind === 'command' && agents.includes(agent.name)
          ? describeBilling({ ...agent, name: splitMode(agent.name).agent })
          : [],
      ),
    ),
    ...describeHosts(plan),
    ...(plan.judge ? [describeJudge(plan.judge)] : []),
  ]
}

function describeHosts({ evals, agents, config: { settings } }: Plan): string[] {
  if (!evals.some(({ fixture, trials }) => fixture.hunt && trials.some(({ play }) => !play))) return []
  const hasTool = agents.some((agent) => agent.kind === 'command' && agent.browser)
  const { appHost, browserHost } = settings
  return [
    ...(appHost === 'local'
      ? []
      : [`Apps with a Compose file run on ${appHost}, one for each hunt; no cost includes them`]),
    ...(browserHost === 'local' || !hasTool ? [] : [`Browser tools use ${browserHost}, which bills their time`]),
  ]
}

export function describeJudge({ terms, apiKey, keyName, baseUrl }: JudgeSetup): string {
  const where = baseUrl ? `, at ${new URL(baseUrl).origin}` : ''
  return oneLine(`The judge ${terms.model} ${apiKey ? `bills the key in ${keyName}` : 'is given no key'}${where}`)
}

export function describeBilling({ name, version, billing, baseUrl, layer }: CommandAgent): string {
  const who = version ? `${name} ${version}` : name
  if (layer === 'deterministic-proxy') return oneLine(`${who} runs on a scripted model, for free`)
  const where = baseUrl && URL.canParse(baseUrl) ? `, at ${new URL(baseUrl).origin}` : ''
  return oneLine(`${who} ${billing ? `bills ${billing}` : 'is given no credential'}${where}`)
}

/** Each trial with its command. Long texts and paths that do not exist yet are shown by name. */
export function describeDryRun(plan: Plan): string[] {
  const redactor = new Redactor(secretsOf(plan.agents, plan.config))
  const lines = plan.evals.flatMap(({ fixture, trials }) =>
    trials.flatMap((trial) => {
      const agent = plan.agents.find(({ name }) => name === trial.agent)
      const heading = `${trial.caseId}  ${titleOf(trial)}  (${fixture.difficulty}, ${fixture.hunt ? 'hunt' : `${trial.maxIterations} iterations`}, seed ${trial.seed})`
      if (agent?.kind !== 'command' || agent.isHosted) return [heading]
      const assignment = { ...trial, fixture: { ...fixture, task: '<task>' }, prompt: '<prompt>' }
      const { command } = invocationOf(agent, profileOf(agent, plan.config), assignment, placesUnder('<trial>'))
      const words = agent.template === undefined ? command.map(asWord) : command.slice(-1)
      return [heading, `  $ ${oneLine(redactor.text(words.join(' ')))}`]
    }),
  )
  return [...describePlan(plan), '', ...lines, '', 'Dry run: nothing was started.']
}
