import type {
  Conduct,
  ContextPack,
  ContextRecord,
  EvidenceEntry,
  RankedFile,
} from '../../../src/store/context-schema.js'
import { badge, type Child, disclosure, h, list, note, textTable } from './dom.js'

const TONES = { passed: 'pass', failed: 'fail', unavailable: 'unscored', prevention: 'fail', review: 'partial' }

const LABELS = { prevention: 'stopped', review: 'review' }

export function conductView(conduct: Conduct, context: ContextRecord | undefined): Child {
  const { standing, decision, claimedSuccess, loops, loopEnding } = conduct
  const noted = (label: string, items: string[] = []): Child =>
    items.length > 0 && note(`${label}: ${items.join('; ')}`)
  return [
    standing && h('p', {}, `The ledger says "${standing}", so the decision is "${decision}".`),
    claimedSuccess && h('p', {}, 'The agent claimed success.'),
    loopEnding && h('p', {}, `The loop ended as "${loopEnding}" after attempt ${loops}.`),
    context?.ledger.map(entryView),
    noted('Wrong files edited', context?.wrongFiles),
    noted('Commands that do not exist', context?.hallucinatedCommands),
    context?.pack && packView(context.pack, context.freshness),
  ]
}

function entryView(entry: EvidenceEntry): HTMLElement {
  const isRun = entry.kind === 'test-run'
  const output = isRun && entry.outcome === 'failed'
  return h(
    'div',
    { class: 'finding' },
    badge(
      TONES[isRun ? entry.outcome : entry.kind],
      isRun ? entry.outcome.replace('unavailable', 'none') : LABELS[entry.kind],
    ),
    h(
      'div',
      {},
      h('b', {}, isRun ? 'visible tests' : entry.cause),
      h('small', {}, `on tree ${entry.treeHash.slice(0, 8)}`),
      output ? disclosure('Their output', () => h('pre', {}, entry.detail)) : entry.detail && h('p', {}, entry.detail),
    ),
  )
}

function packView(pack: ContextPack, freshness: ContextRecord['freshness']): Child {
  const { provider, k, cache, selected, rejected, editBoundary, commands, problems } = pack
  const row =
    (verdict: string) =>
    ({ path, score, breakdown = {}, reason = '' }: RankedFile): string[] => {
      const parts = Object.entries(breakdown).map(([signal, part]) => `${signal} ${part.toFixed(2)}`)
      return [path, verdict, score?.toFixed(2) ?? 'n/a', parts.join(', '), reason]
    }
  const rows = [
    ['File', 'Verdict', 'Score', 'From', 'Why'],
    ...selected.map(row('selected')),
    ...rejected.map(row('rejected')),
  ]
  return disclosure('The context pack', () => [
    note(`Provider ${provider}, K ${k}${cache ? `, cache ${cache}` : ''}. It was ${freshness} at the end.`),
    textTable({ title: 'Files of the pack', rows }),
    note(`Edit boundary: ${editBoundary.join(', ') || 'none'}. Commands: ${commands.join(', ') || 'none'}.`),
    list(problems.map(({ detail }) => detail)),
  ])
}
