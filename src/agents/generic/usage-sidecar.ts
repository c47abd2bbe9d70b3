import path from 'node:path'
import { parseObject } from '../../json-file.js'
import { linesOf } from '../lines.js'
import { UsageTally } from './usage-tally.js'

const MAX_DOCUMENT_CHARS = 1_000_000

/** The usage file that an agent left in its `runDir`, if one states any usage. */
export async function readSidecar(runDir: string): Promise<UsageTally | undefined> {
  for (const name of ['usage.json', 'usage.jsonl']) {
    const tally = await tallyOf(path.join(runDir, name))
    if (tally.total() !== undefined) return tally
  }
  return undefined
}

/** Either name may hold one JSON document or an object per line. */
async function tallyOf(file: string): Promise<UsageTally> {
  const byLine = new UsageTally()
  let document = ''
  for await (const line of linesOf(file)) {
    // Trimming also drops a byte order mark.
    const text = line?.trim()
    if (text === '') continue
    const record = parseObject(text)
    if (record) byLine.add(record)
    else byLine.noteLostRecord()
    if (document.length <= MAX_DOCUMENT_CHARS) document += text
  }
  try {
    const whole = new UsageTally()
    for (const record of [JSON.parse(document)].flat()) whole.add(record)
    return document.length > MAX_DOCUMENT_CHARS ? byLine : whole
  } catch {
    return byLine
  }
}
