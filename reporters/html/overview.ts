import type { RatedTrial, Report } from '../../src/store/report-schema.js'
import { layer, titleOf } from '../../src/store/trial-schema.js'
import { count } from '../../src/text.js'
import { layerViewOf } from './layer-view.js'
import type { PageData, TextTable, TrialSummary } from './page-data.js'

export function overviewOf(report: Report, trials: RatedTrial[]): PageData {
  const { runId, startedAt, qaBench, reproducibility, diagnostics, gates } = report
  return {
    runId,
    facts: [
      `Suite ${qaBench.suite.id}`,
      count(qaBench.suite.evalCount, 'eval'),
      count(trials.length, 'trial'),
      reproducibility.sandbox.sealed ? 'sealed' : 'unsealed',
      `${startedAt.slice(0, 16).replace('T', ' ')} UTC`,
    ],
    warnings: [...diagnostics.warnings, ...missingScores(trials)],
    gates,
    layers: layer.options
      .filter((each) => trials.some((trial) => trial.layer === each))
      .map((each) => layerViewOf(report, each, trials)),
    trials: summariesOf(trials),
    setup: setupOf(report),
  }
}

function missingScores(trials: RatedTrial[]): string[] {
  const tallies = ['unscored', 'blocked'].flatMap((kind) => {
    const { length } = trials.filter(({ result }) => result === kind)
    return length > 0 ? `${length} ${kind}` : []
  })
  return tallies.length > 0
    ? [`Left out of every average: ${tallies.join(' and ')} of ${count(trials.length, 'trial')}.`]
    : []
}

function summariesOf(trials: RatedTrial[]): TrialSummary[] {
  // Merged runs may each have a trial of the same title.
  const seen = new Map<string, number>()
  return trials.map((trial) => {
    const { agent, repetition, result, score, timedOut } = trial
    const title = titleOf(trial)
    const copy = (seen.get(title) ?? 0) + 1
    seen.set(title, copy)
    return { title: copy > 1 ? `${title}~${copy}` : title, agent, repetition, result, score, timedOut }
  })
}

function setupOf({ reproducibility, generatedAt }: Report): TextTable[] {
  const { agents, judge, sandbox, git, node, vitest, platform, arch, generatedBy } = reproducibility
  const agentRows = Object.entries(agents).map(([name, { layer, model, effort, version }]) =>
    [name, layer, model, effort, version].map((value) => value ?? 'n/a'),
  )
  return [
    { title: 'Agents', rows: [['Agent', 'Layer', 'Model', 'Effort', 'Version'], ...agentRows] },
    {
      title: 'Run',
      rows: [
        ['Setting', 'Value'],
        ['Judge', judge ? `${judge.model} (${judge.provider}), prompt ${judge.promptHash.slice(0, 10)}` : 'none'],
        ['Sandbox', sandbox.sealed ? 'sealed with bubblewrap' : `unsealed: ${sandbox.reason ?? 'no reason recorded'}`],
        ['Commit', git ? `${git.sha.slice(0, 10)}${git.dirty ? ' with uncommitted changes' : ''}` : 'n/a'],
        ['Machine', `Node ${node}, Vitest ${vitest}, ${platform} ${arch}`],
        ['Written', `${generatedAt} by ${generatedBy}`],
      ],
    },
  ]
}
