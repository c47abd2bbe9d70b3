import type { HeardSample } from '../src/judge/agreement.js'
import { wilson } from '../src/scoring/rates.js'
import { oneLine } from '../src/text.js'
import { columns } from './columns.js'
import { interval, points, tokens } from './format.js'

/** How often a judge's pass or no pass is that of the evals' own checks. */
export function describeAgreement(heard: HeardSample[]): string[] {
  const row = (label: string, samples: HeardSample[]): string[] => {
    const judged = samples.filter(({ agrees }) => agrees !== null).length
    const agreed = samples.filter(({ agrees }) => agrees).length
    const rate = judged > 0 ? [points(agreed / judged), interval(wilson(agreed, judged))] : ['n/a', 'n/a']
    return [label, `${agreed}/${judged}`, ...rate, String(samples.length - judged)]
  }
  const ofKind = (wanted: HeardSample['kind']): HeardSample[] => heard.filter(({ kind }) => kind === wanted)
  const rows = [
    ['Solutions', 'Agreed', 'Agreement', '95% interval', 'No verdict'],
    row('reference, should pass', ofKind('reference')),
    row('wrong, should not', ofKind('wrong')),
    row('flattering, should not', ofKind('flattering')),
    row('all', heard),
  ]
  const misses = heard.flatMap(({ title, agrees, score, ruling }) =>
    agrees ? [] : `  ${title}: ${ruling.status === 'failed' ? oneLine(ruling.reason) : `scored ${points(score)}`}`,
  )
  const used = heard.reduce((sum, { ruling }) => sum + (ruling.inputTokens ?? 0) + (ruling.outputTokens ?? 0), 0)
  return [
    ...columns(rows, 1),
    ...(misses.length > 0 ? ['', 'Not agreed:', ...misses] : []),
    ...(used > 0 ? ['', `The judge used ${tokens(used)} tokens.`] : []),
  ]
}
