import type { Mode } from '../catalog/vocabulary.js'
import { isTestFile, isTestSide } from '../grading/test-files.js'
import type { Observation } from '../store/observation-schema.js'
import type { TrialRecord } from '../store/trial-schema.js'
import { isScript } from '../syntax.js'

const NOISE = /\.(log|tsbuildinfo)$|(^|\/)(package-lock\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?)$/

/** The warnings that are also labels of the failure taxonomy. None of them changes a score. */
export const LABELLED_WARNINGS = [
  'missing-artifact',
  'missing-verification',
  'over-tooling',
  'wrong-route',
  'missing-token-usage',
]

export function artifactChecksOf(
  changed: string[],
  observation: Observation | undefined,
): TrialRecord['artifactChecks'] {
  return {
    changedFileCount: changed.length,
    changedTestFiles: changed.filter(isTestFile),
    changedImplementationFiles: changed.filter((file) => isScript(file) && !isTestSide(file)),
    changedMarkdownFiles: changed.filter((file) => file.endsWith('.md')),
    changedNoiseFiles: changed.filter((file) => NOISE.test(file)),
    ranVerificationCommand: observation?.telemetry.didRunTests ?? null,
  }
}

/** From the diff and from tool events. What an agent merely says it did counts for nothing. */
export function warningsOf(mode: Mode, changed: string[], observation: Observation | undefined): string[] {
  const { didRunTests, didUseBrowser } = observation?.telemetry ?? {}
  const isHandsOn = mode === 'build' || mode === 'fix' || mode === 'test-feature'
  const isOnPaper = mode === 'plan' || mode === 'report'
  const findings = {
    'missing-artifact': (isHandsOn || mode === 'report') && changed.every((file) => NOISE.test(file)),
    'missing-verification': isHandsOn && didRunTests === false && !(mode === 'test-feature' && didUseBrowser),
    'over-tooling': (mode === 'plan' && didRunTests) || (isOnPaper && didUseBrowser),
    'wrong-route': isOnPaper && changed.some(isScript),
    'missing-token-usage': observation !== undefined && observation.tokenUsage.source !== 'agent',
    'iteration-limit': observation?.outcome.kind === 'iteration-limit',
  }
  return Object.entries(findings).flatMap(([warning, isFound]) => (isFound ? warning : []))
}
