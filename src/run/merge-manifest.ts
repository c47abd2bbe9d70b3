import { type Group, groupBy, mapGroups } from '../groups.js'
import { UNKNOWN } from '../scoring/terms.js'
import type { Manifest } from '../store/manifest-schema.js'
import type { RunFile } from '../store/report-schema.js'
import { FORMAT_VERSION, type TrialRecord } from '../store/trial-schema.js'
import { agreed, namesOf, type Sourced } from './merge-input.js'
import { distinctShards } from './merge-shards.js'

/** What the runs do not agree on is left unknown. */
export function manifestOf(entries: Sourced[], trials: TrialRecord[], runs: RunFile[]): Manifest {
  const terms = runs.map(({ reproducibility }) => reproducibility)
  const listed = (field: 'generatedBy' | 'node' | 'vitest' | 'platform' | 'arch'): string =>
    [...new Set(terms.map((each) => each[field]))].join(', ') || UNKNOWN
  const byEval = groupBy(entries, ({ trial }) => trial.evalId)
  const fullest = (own: Group<Sourced>): Sourced => own.find(({ input }) => input.run) ?? own[0]
  const unsealed = entries.filter(({ trial }) => trial.sandbox === 'none')
  const hasCsv = entries.some(({ input }) => !input.run)
  const settings = Object.entries(terms[0]?.settings ?? {}).filter(
    ([name]) => agreed(terms.map((each) => each.settings[name])) !== undefined,
  )

  return {
    formatVersion: FORMAT_VERSION,
    // A caveat may name a command, which is for the runs that were merged.
    runId: '<run id>',
    startedAt: runs.map(({ startedAt }) => startedAt).sort()[0] ?? new Date().toISOString(),
    suite: agreed(runs.map(({ qaBench }) => qaBench.suite.id)) ?? 'custom',
    // A metric is scored by single checks, which a CSV does not have.
    evals: mapGroups(byEval, (own) => ({ ...fullest(own).labels, ...(hasCsv ? { metricIds: [] } : {}) })),
    trials,
    reproducibility: {
      ...{ generatedBy: listed('generatedBy'), node: listed('node'), vitest: listed('vitest') },
      ...{ platform: listed('platform'), arch: listed('arch') },
      git: agreed(terms.map(({ git }) => git)) ?? null,
      sandbox:
        unsealed.length > 0
          ? { kind: 'none', sealed: false, reason: `there was no sandbox in ${namesOf(unsealed)}` }
          : { kind: 'bwrap', sealed: true },
      toolPolicy: {
        hiddenHostTools: agreed(terms.map(({ toolPolicy }) => toolPolicy.hiddenHostTools)) ?? [],
        agentNetwork: 'host',
        webTools: entries.some(({ webTools }) => webTools),
      },
      judge: (entries.find(({ trial }) => trial.judgement) ?? entries[0])?.judge ?? null,
      settings: {
        ...Object.fromEntries(settings),
        timeoutSeconds: agreed(
          entries.flatMap(({ timeoutSeconds, labels }) => (labels.mode === 'hunt' ? [] : [timeoutSeconds])),
        ),
      },
      agents: mapGroups(
        groupBy(entries, ({ trial }) => trial.agent),
        (own) => own.find(({ agent }) => agent.changedMidRun)?.agent ?? fullest(own).agent,
      ),
      fixtureHashes: mapGroups(byEval, ([{ fixtureHash }]) => fixtureHash),
      shards: distinctShards(terms.flatMap(({ shards = [] }) => shards)),
      inputHashes: Object.assign({}, ...terms.map(({ inputHashes }) => inputHashes)),
      promptHashes: mapGroups(byEval, ([{ promptHash }]) => promptHash),
    },
  }
}
