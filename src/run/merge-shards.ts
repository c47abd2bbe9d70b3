import { groupBy } from '../groups.js'
import type { Shard } from '../store/manifest-schema.js'
import { listSome } from '../text.js'

export interface ShardedInput {
  name: string
  /** The same in each copy of a run. */
  identity: string
  shards: Shard[]
}

export function distinctShards(shards: Shard[]): Shard[] | undefined {
  const distinct = [...groupBy(shards, ({ split, index }) => `${split}/${index}`).values()].map(([shard]) => shard)
  return distinct.length > 0 ? distinct : undefined
}

/** What keeps some shards from adding up to their run. */
export function problemsOfShards(inputs: ShardedInput[]): string[] {
  const held = inputs.flatMap((input) => input.shards.map((shard) => ({ ...shard, input })))
  const splits = [...groupBy(held, ({ split }) => split).values()]
  const namesIn = (own: typeof held): string => listSome([...new Set(own.map(({ input }) => input.name))])

  const missing = splits.flatMap((own) => {
    const [{ count }] = own
    const absent = Array.from({ length: count }, (_, index) => index + 1)
      .filter((index) => !own.some((shard) => shard.index === index))
      .map((index) => `${index}/${count}`)
    const subject = absent.length === 1 ? `Shard ${absent} is` : `Shards ${listSome(absent, 20)} are`
    return absent.length > 0 ? `${subject} missing from the run of ${namesIn(own)}.` : []
  })
  const doubled = [...groupBy(held, ({ split, index }) => `${split}/${index}`).values()]
    .filter((own) => groupBy(own, ({ input }) => input.identity).size > 1)
    .map((own) => `Shard ${own[0].index}/${own[0].count} ran more than once: in ${namesIn(own)}.`)
  const advice = 'The shards of one run need the same agents, selection, shard count and BENCHMARK_DURATIONS_FROM.'
  return [...missing, ...(missing.length > 1 ? [advice] : []), ...doubled]
}
