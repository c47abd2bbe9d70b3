import type { Entry } from '../store/entries.js'
import type { JudgeTerms } from '../store/judgement-schema.js'
import type { TrialRecord } from '../store/trial-schema.js'

/** What a result may depend on, by the name that a message gives it. An unknown term is left out. */
export type Terms = Record<string, string>

/** Stands in a merged run for what no CSV says, such as the platform. */
export const UNKNOWN = 'unknown'

/** What makes two results of one name the work of the same agent. */
export function agentTermsOf({ agent, trial, labels, timeoutSeconds, webTools }: Entry): Terms {
  const isHunt = labels.mode === 'hunt'
  return {
    layer: trial.layer,
    model: agent.model ?? 'default',
    effort: agent.effort ?? 'default',
    'CLI version': agent.version ?? 'unknown',
    'command hash': agent.commandHash?.slice(0, 12) ?? 'none',
    ...(timeoutSeconds === null ? {} : { [isHunt ? 'time limit of hunts' : 'time limit']: `${timeoutSeconds} s` }),
    ...(agent.contextProvider && { 'context provider': agent.contextProvider }),
    ...(agent.maxLoops && { 'loop limit': String(agent.maxLoops) }),
    ...(agent.instructionsFile && { 'instructions file': agent.instructionsFile }),
    'web access': webTools ? 'on' : 'off',
    ...(isHunt ? {} : { [`iteration budget at ${labels.difficulty} difficulty`]: String(trial.maxIterations) }),
  }
}

/** Only a run that compares context modes takes a project's own instructions away. */
export function hadInstructionsHidden({ artifactWarnings }: Pick<TrialRecord, 'artifactWarnings'>): boolean {
  return artifactWarnings.includes('instructions-hidden')
}

export function differingTerms(was: Terms, is: Terms): string[] {
  return Object.keys(was)
    .filter((term) => Object.hasOwn(is, term) && was[term] !== is[term])
    .map((term) => `${term} (${was[term]}, then ${is[term]})`)
}

export function describeJudge(judge: JudgeTerms | null): string {
  return judge ? `${judge.provider} ${judge.model} with prompt ${judge.promptHash.slice(0, 12)}` : 'none'
}
