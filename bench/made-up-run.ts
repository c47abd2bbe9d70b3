import { readFileSync } from 'node:fs'
import fs from 'fs-extra'
import { globSync } from 'tinyglobby'
import { CAPABILITIES, DIFFICULTIES, METRICS } from '../src/catalog/vocabulary.js'
import { combineScore } from '../src/scoring/score.js'
import { UNKNOWN_USAGE } from '../src/store/observation-schema.js'
import { trialsOf } from '../src/store/report-schema.js'
import { caseFiles } from '../src/store/run-folder.js'
import { reportOf } from '../tests/support/records.js'

const AGENTS = [
  { agent: 'made-up-a', skill: 0.84, costUsd: 0.9 },
  { agent: 'made-up-b', skill: 0.8, costUsd: 0.35 },
  { agent: 'made-up-c', skill: 0.58, costUsd: 0.6 },
  { agent: 'made-up-d', skill: 0.42, costUsd: 0.08 },
]
const JUDGE = { provider: 'openai', model: 'made-up-judge', promptHash: '0123456789abcdef' }
const TOOL_CALLS = 40

let state = 1
function random() {
  state = (state * 48271) % 2147483647
  return state / 2147483647
}

// Lines of this project's own source, drawn at random, so that trials share less text than real ones would.
const lines = globSync('{src,tests}/**/*.ts', {
  cwd: `${import.meta.dirname}/..`,
  absolute: true,
  ignore: '**/node_modules',
})
  .sort()
  .flatMap((file) => readFileSync(file, 'utf8').split('\n'))

function text(length, prefix = '') {
  let made = ''
  while (made.length < length) made += `${prefix}${lines[Math.floor(random() * lines.length)]}\n`
  return made
}

function trialOf({ agent, skill, costUsd }, evalId, repetition, ease) {
  const succeeds = () => random() < skill + ease
  const variants = Array.from({ length: 6 }, (_, bug) => ({
    ...{ kind: 'bug', id: `bug-${bug}`, title: `made-up bug ${bug + 1}: a boundary is off by one` },
    verdict: succeeds() ? 'caught' : 'missed',
  }))
  const criteria = ['Names the cause', 'Cites the failing test', 'Says what was not checked'].map((criterion) => ({
    ...{ kind: 'pass', criterion, quote: text(80).trim(), quoteFound: true, reason: 'A made-up reason.' },
    verdict: succeeds() ? 'met' : 'not-met',
  }))
  const caught = variants.filter(({ verdict }) => verdict === 'caught').length
  const met = criteria.filter(({ verdict }) => verdict === 'met').length
  const checks = [
    {
      id: 'tests-catch-bugs',
      score: caught / 6,
      reason: `caught ${caught}/6 bugs`,
      weight: 3,
      variants,
    },
    { id: 'rubric', score: met / 3, reason: `met ${met}/3 criteria`, weight: 1, isJudged: true },
  ]
  const guards = [
    { id: 'no-fixed-sleeps', cap: 0.69, tripped: random() < 0.08, reason: 'a fixed sleep at a.spec.ts:19' },
  ]
  const effort = 0.5 + random()
  const [inputTokens, outputTokens] = [Math.round(9e4 * effort * skill), Math.round(2e4 * effort * costUsd)]
  return {
    ...{ evalId, agent, repetition, checks, guards, score: combineScore(checks, guards) },
    ...{ durationMs: 200_000 * effort * skill, finalAnswer: text(1500), changedFiles: ['tests/a.spec.ts'] },
    judgement: {
      status: 'judged',
      canLift: true,
      weight: 1,
      criteria,
      metricScores: {},
      ...JUDGE,
      inputTokens: 9000,
      outputTokens: 400,
      cut: [],
    },
    tokenUsage: {
      ...{ ...UNKNOWN_USAGE, source: 'agent', inputTokens, outputTokens, cachedInputTokens: inputTokens * 5 },
      ...{ totalTokens: inputTokens + outputTokens, estimatedCostUsd: costUsd * effort },
    },
  }
}

function events() {
  return Array.from({ length: TOOL_CALLS }, (_, call) => [
    ...(call % 4 === 0 ? [{ type: 'message', text: text(200) }] : []),
    { type: 'tool-call', id: `${call}`, name: 'shell', kind: 'shell', input: {}, command: text(60) },
    { type: 'tool-result', id: `${call}`, status: random() < 0.1 ? 'error' : 'ok', output: text(2000 * random()) },
  ]).flat()
}

/** Writes the case folders of a run of four made-up agents, and gives its report. */
export function madeUpRun(runDir, { evals, repetitions }) {
  const ids = Array.from({ length: evals }, (_, index) => `made-up-eval-${index + 1}`)
  const trials = ids.flatMap((evalId) => {
    const ease = (random() - 0.5) * 0.6
    return AGENTS.flatMap((agent) =>
      Array.from({ length: repetitions }, (_, index) => trialOf(agent, evalId, index + 1, ease)),
    )
  })
  const labels = ids.map((evalId, index) => [
    evalId,
    { capability: CAPABILITIES[index % 6], difficulty: DIFFICULTIES[index % 5], metricIds: [METRICS[index % 7]] },
  ])
  const report = reportOf(trials, {
    runId: 'made-up-data',
    labels: Object.fromEntries(labels),
    reproducibility: { judge: JUDGE },
  })
  const prompts = new Map(ids.map((evalId) => [evalId, text(5000)]))
  for (const { caseId, evalId } of trialsOf(report)) {
    const files = caseFiles(runDir, caseId)
    fs.outputFileSync(files.prompt, prompts.get(evalId))
    fs.outputFileSync(files.diff, `--- /dev/null\n+++ b/tests/a.spec.ts\n@@ -0,0 +1,150 @@\n${text(8000, '+')}`)
    fs.outputFileSync(
      files.events,
      events()
        .map((event) => `${JSON.stringify(event)}\n`)
        .join(''),
    )
  }
  return report
}
