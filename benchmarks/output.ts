import path from 'node:path'
import { interval, orUnknown } from '../reporters/format.js'
import { plain, section } from '../reporters/markdown.js'
import type { Table } from '../reporters/tables.js'
import { Terminal } from '../reporters/terminal.js'
import { displayPath, packageRoot } from '../src/paths.js'
import { clip, type Description, describeSample } from '../src/scoring/statistics.js'
import { toJson, writeAtomically } from '../src/store/run-folder.js'

export const LAYER = 'deterministic-proxy'

const NOTE = `${LAYER}: no agent took part, so this says nothing about any.`

/** Each metric over the samples that have it. */
export function describeEach<Name extends string>(
  samples: readonly Partial<Record<Name, number | undefined>>[],
  names: readonly Name[],
): Record<Name, Description> {
  const described = names.map((name) => {
    const description = describeSample(samples.flatMap((sample) => sample[name] ?? []))
    const most = name.endsWith('Ms') ? Number.POSITIVE_INFINITY : 1
    return [name, { ...description, ci95: clip(description.ci95, 0, most) }]
  })
  return Object.fromEntries(described)
}

export function figure(value: number | null | undefined): string {
  return orUnknown(value ?? null, (known) => known.toFixed(2))
}

export function metricsTable(title: string, metrics: Record<string, Description>): Table {
  const rows = Object.entries(metrics).map(([name, { n, mean, median, sd, ci95 }]) => [
    ...[name, String(n), ...[mean, median, sd].map(figure)],
    interval(ci95, figure),
  ])
  return { title, rows: [['Metric', 'n', 'Mean', 'Median', 'SD', '95% interval'], ...rows] }
}

/** Writes `results/benchmarks/<name>.json` and `.md`, and prints the summary. */
export async function publish(name: string, data: object, summary: Table[], details: Table[] = []): Promise<void> {
  const stem = path.join(packageRoot, 'results', 'benchmarks', name)
  await writeAtomically(`${stem}.json`, toJson({ layer: LAYER, ...data }))
  const parts = [`# Benchmark: ${name}\n`, `${plain(NOTE)}\n`, ...[...summary, ...details].flatMap(section)]
  await writeAtomically(`${stem}.md`, parts.join('\n'))
  const terminal = new Terminal({ stream: process.stdout, live: false, showEveryCheck: false })
  for (const table of summary) terminal.table(table)
  terminal.print('', NOTE, `Results: ${displayPath(stem)}.md and .json`)
}
