import { groupBy } from '../groups.js'
import type { RunFile } from '../store/report-schema.js'
import type { TrialRecord } from '../store/trial-schema.js'
import { listSome } from '../text.js'
import { namesOf, type Sourced, type Warn } from './merge-input.js'

export function warnOfUnevenTerms(entries: Sourced[], trials: TrialRecord[], runs: RunFile[], warn: Warn): void {
  const uneven = <Item>(
    items: Item[],
    termOf: (item: Item) => string | string[],
    say: (values: string) => string,
  ): void => {
    const values = [...groupBy(items, termOf).keys()]
    if (values.length > 1) warn(say(listSome(values)))
  }
  const launched = entries.filter(({ trial }) => trial.telemetry)
  for (const ofOneKind of groupBy(launched, ({ labels }) => String(labels.mode === 'hunt')).values()) {
    uneven(
      ofOneKind,
      ({ timeoutSeconds }) => (timeoutSeconds === null ? [] : `${timeoutSeconds} s`),
      (values) => `The agents had different time limits: ${values}.`,
    )
  }
  uneven(
    launched,
    ({ webTools }) => String(webTools),
    () => 'Some agents had web access, and some had none.',
  )
  uneven(
    runs,
    ({ reproducibility: { platform, arch } }) => `${platform} ${arch}`,
    (values) => `The runs were on different systems: ${values}.`,
  )
  uneven(
    runs,
    ({ reproducibility }) => reproducibility.generatedBy,
    (values) => `The runs were made by ${values}.`,
  )
  uneven(
    runs,
    ({ qaBench }) => JSON.stringify(qaBench.weighting),
    () => 'The runs weighed tokens differently, so Tok and Overall follow the present settings.',
  )

  // A path differs from machine to machine, so this alone does not make another agent.
  for (const [name, own] of groupBy(launched, ({ trial }) => trial.agent)) {
    uneven(
      own,
      ({ agent }) => agent.launchHash ?? [],
      () => `${name} had different executable paths or endpoints in ${namesOf(own)}.`,
    )
  }

  const graded = trials.filter(({ telemetry, checks }) => telemetry && checks.length > 0)
  const rounds = [...groupBy(graded, ({ layer, evalId }) => `${layer}/${evalId}`).values()]
  const evalsWithUneven = (termOf: (trial: TrialRecord) => string): string =>
    listSome(rounds.filter((own) => groupBy(own, termOf).size > 1).map(([{ evalId }]) => evalId))
  const budgets = evalsWithUneven(({ maxIterations }) => String(maxIterations))
  if (budgets) warn(`The agents had different iteration budgets on ${budgets}.`)
  const checks = evalsWithUneven(({ omittedChecks }) => omittedChecks.toSorted().join())
  if (checks && entries.some(({ input }) => !input.run)) {
    warn(
      `Process checks count for only some agents on ${checks}, and a CSV cannot be scored again without them. Merge the run folders to even that out.`,
    )
  }
}
