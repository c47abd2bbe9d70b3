import { buildReport } from '../../src/scoring/report.js'
import { verdictOf } from '../../src/scoring/score.js'
import { manifestSchema } from '../../src/store/manifest-schema.js'
import { UNKNOWN_USAGE } from '../../src/store/observation-schema.js'
import { trialRecordSchema } from '../../src/store/trial-schema.js'

/** A made-up stored trial. */
export function recordWith({ score = 1, tokens = null, costUsd = null, ...fields } = {}) {
  return trialRecordSchema.parse({
    ...{ formatVersion: 1, caseId: 'case-001', evalId: 'one', agent: 'bot', repetition: 1, seed: 1, maxIterations: 75 },
    ...{ layer: 'real', sandbox: 'bwrap', timedOut: false, exitCode: 0, durationMs: 1000 },
    ...{
      omittedChecks: [],
      guards: [],
      changedFiles: [],
      failureTaxonomy: [],
      artifactWarnings: [],
      failedAttempts: [],
    },
    result: score === null ? 'unscored' : verdictOf(score),
    score,
    checks: score === null ? [] : [{ id: 'answered', score, reason: 'made up', weight: 1 }],
    finalAnswer: null,
    telemetry: {
      ...{ model: null, eventCount: 0, malformedJsonLines: 0, turns: null, toolCounts: null, commandCategories: null },
      ...{ firstTool: null, firstShellCommand: null, deniedPolicyCount: null },
      ...{ didWrite: null, didRunTests: null, didUseBrowser: null, didAskUser: null },
    },
    artifactChecks: {
      ...{ changedFileCount: 0, changedTestFiles: [], changedImplementationFiles: [] },
      ...{ changedMarkdownFiles: [], changedNoiseFiles: [], ranVerificationCommand: null },
    },
    tokenUsage: { ...UNKNOWN_USAGE, totalTokens: tokens, estimatedCostUsd: costUsd, source: tokens && 'agent' },
    ...fields,
  })
}

/** Records with case numbers of their own. */
export function recordsWith(trials) {
  return trials.map((trial, index) => recordWith({ caseId: `case-${String(index + 1).padStart(3, '0')}`, ...trial }))
}

export function manifestOf(records, { labels = {}, reproducibility = {}, runId = 'run' } = {}) {
  const byEval = (value) => Object.fromEntries(records.map(({ evalId }) => [evalId, value(evalId)]))
  const agent = { model: null, effort: null, version: null, commandHash: null, credential: null, passedVariables: [] }
  return manifestSchema.parse({
    ...{ formatVersion: 1, runId, startedAt: '2026-01-01T00:00:00Z', suite: 'custom', trials: records },
    evals: byEval((name) => ({
      ...{
        name,
        mode: 'build',
        capability: 'test-authoring',
        difficulty: 'low',
        metricIds: ['coverage'],
        gradedBy: 'rules',
      },
      ...labels[name],
    })),
    reproducibility: {
      ...{ generatedBy: 'a test', git: null, node: 'v20', vitest: '4', platform: 'linux', arch: 'x64' },
      sandbox: { kind: 'bwrap', sealed: true },
      toolPolicy: { hiddenHostTools: [], agentNetwork: 'host', webTools: false },
      judge: null,
      settings: {},
      agents: Object.fromEntries(
        records.map(({ agent: name, layer }) => [name, { ...agent, layer, heldToIterationBudget: true }]),
      ),
      fixtureHashes: byEval(() => 'fixture'),
      inputHashes: byEval(() => 'input'),
      promptHashes: byEval(() => 'prompt'),
      ...reproducibility,
    },
  })
}

export function reportOf(trials, options = {}) {
  const records = recordsWith(trials)
  return buildReport(manifestOf(records, options), records, { overallQaWeight: 0.7, tokenBaselineQaThreshold: 0.8 })
}
