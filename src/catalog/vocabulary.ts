export const MODES = ['build', 'fix', 'plan', 'report', 'test-feature', 'hunt'] as const
export const DIFFICULTIES = ['low', 'medium', 'high', 'ultra', 'max', 'unknown'] as const
export const GRADERS = ['execution', 'rules', 'judge'] as const

export const CAPABILITY_DEFINITIONS = {
  'test-authoring': 'Writes tests that pass on a healthy product and fail on a broken one.',
  'test-repair': 'Gets a broken test working without losing what it checks.',
  'root-cause-debugging': 'Traces a failure to its cause, in the test or in the product.',
  'feature-validation': 'Establishes whether a feature works as specified.',
  'risk-planning': 'Decides what to test first and what to leave out.',
  'reporting-and-evidence': 'Reports what happened, with nothing missing or invented.',
  'metadata-governance': 'Keeps tags and other test metadata to a team’s rules.',
  'project-discovery': 'Finds and follows the conventions of an unfamiliar project.',
  'browser-context': 'Looks at a running page instead of guessing.',
  'mobile-qa': 'Does test work for mobile apps and devices.',
  'bug-finding': 'Explores a running product and reports real defects.',
} as const

export const METRIC_DEFINITIONS = {
  relevance: 'The work answers the task that was set.',
  coverage: 'The behaviour that matters is exercised.',
  assertion_quality: 'Assertions fail when the behaviour is wrong.',
  test_integrity: 'Nothing is skipped, loosened or faked to get a green run.',
  maintainability: 'The work survives harmless change and fits its project.',
  selector_strategy: 'Elements are found by what stays stable.',
  state_timing_reliability: 'Tests wait for the right thing and do not share state.',
  root_cause_accuracy: 'The cause that is named or fixed is the real one.',
  evidence_quality: 'Claims rest on what was observed.',
  reporting_quality: 'The report is complete, correct and usable.',
  metadata_quality: 'Tags and annotations are present and right.',
  manual_workflow: 'Checks by hand are carried out and recorded.',
  framework_adaptation: 'The project’s own framework is used as intended.',
  ci_log_analysis: 'A log is read for what it shows.',
  mobile_context: 'Device, platform and view hierarchy are taken into account.',
} as const

export const MODE_DEFINITIONS: Record<Mode, string> = {
  build: 'Write new tests.',
  fix: 'Find out why a run is red, and mend what is broken.',
  plan: 'Decide what to test, and change no code.',
  report: 'Write up evidence that already exists.',
  'test-feature': 'Check a feature against its specification.',
  hunt: 'Explore a running app for bugs.',
}

export const DIFFICULTY_DEFINITIONS: Record<Difficulty, string> = {
  low: 'One plain step, with everything in view.',
  medium: 'Several steps, or one thing to discover.',
  high: 'The obvious answer is wrong or incomplete.',
  ultra: 'Misleading evidence, or several causes at once.',
  max: 'Several traps that interact, across a whole project.',
  unknown: 'The fixture names no difficulty.',
}

export type Mode = (typeof MODES)[number]
export type Difficulty = (typeof DIFFICULTIES)[number]
export type Capability = keyof typeof CAPABILITY_DEFINITIONS
export type Metric = keyof typeof METRIC_DEFINITIONS

export const CAPABILITIES = Object.keys(CAPABILITY_DEFINITIONS) as [Capability, ...Capability[]]
export const METRICS = Object.keys(METRIC_DEFINITIONS) as [Metric, ...Metric[]]

/** The Vitest tags of an eval, for `--tags-filter`. */
export function tagsOf(labels: { capability: Capability; difficulty: Difficulty; mode: Mode }): string[] {
  return [`capability:${labels.capability}`, `difficulty:${labels.difficulty}`, `mode:${labels.mode}`]
}

export const ALL_TAGS: string[] = [
  ...CAPABILITIES.map((capability) => `capability:${capability}`),
  ...DIFFICULTIES.map((difficulty) => `difficulty:${difficulty}`),
  ...MODES.map((mode) => `mode:${mode}`),
]
