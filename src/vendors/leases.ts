import { randomBytes } from 'node:crypto'
import { readdir, readFile, rm } from 'node:fs/promises'
import { hostname } from 'node:os'
import path from 'node:path'
import { z } from 'zod'
import { parseObject } from '../json-file.js'
import { askAt } from '../sandbox/lifeline.js'
import { toJson, writeAtomically } from '../store/run-folder.js'
import { sha256 } from '../workspace/tree.js'
import type { Access, Claim, Vendor } from './vendor.js'

/** No trial lasts this long, so whoever took the lease on another machine is gone. */
const LONGEST_LEASE_MS = 4 * 3600 * 1000

/** Where a run writes down what it makes at vendors. */
export interface LeaseBook {
  dir: string
  /** It answers while the run's main process lives. */
  lifeline: string
}

export interface Lease {
  tag: string
  /** Writes down the vendor's own id. */
  note(id: string): Promise<void>
  /** For when the vendor has certainly made nothing. */
  drop(): Promise<void>
}

export interface Lessor {
  vendor: Vendor
  access: Access
  /** The agent whose settings lead to the vendor, if it is an agent's. */
  agent?: string
}

// It holds no address and no program: a results folder may come from anywhere, and a release uses the user's keys.
const recordSchema = z.object({
  vendor: z.string(),
  agent: z.string().optional(),
  tag: z.string().regex(/^qa-bench-[0-9a-f]{16}$/),
  id: z.string().regex(/^[^-]/).optional(),
  account: z.string(),
  machine: z.string(),
  lifeline: z.string(),
  takenAt: z.iso.datetime(),
})

export type LeaseRecord = z.infer<typeof recordSchema>

/** Releases what `use` makes, however that ends. What cannot be released stays in the book, and costs no trial its result. */
export async function withLease<Result>(
  book: LeaseBook,
  { vendor, access, agent }: Lessor,
  use: (lease: Lease) => Promise<Result>,
): Promise<Result> {
  const record: LeaseRecord = {
    ...{ vendor: vendor.name, agent, tag: `qa-bench-${randomBytes(8).toString('hex')}`, account: accountOf(access) },
    ...{ machine: hostname(), lifeline: book.lifeline, takenAt: new Date().toISOString() },
  }
  const file = fileOf(book, record)
  let isDropped = false
  await writeAtomically(file, toJson(record))
  try {
    return await use({
      tag: record.tag,
      note: (id) => writeAtomically(file, toJson(Object.assign(record, { id }))),
      async drop() {
        isDropped = true
        await rm(file, { force: true })
      },
    })
  } finally {
    const result = isDropped ? undefined : await vendor.release(record, access).catch(() => undefined)
    if (result === 'released') await rm(file, { force: true })
  }
}

/** The leases of this process, or also of those that were killed. Other runs may be using the same book. */
export async function leftoversIn(book: LeaseBook, whose: 'own' | 'any' = 'any'): Promise<LeaseRecord[]> {
  const leftovers: LeaseRecord[] = []
  for (const name of await readdir(book.dir).catch(() => [])) {
    const content = await readFile(path.join(book.dir, name), 'utf8').catch(() => '')
    const record = recordSchema.safeParse(parseObject(content)).data
    if (!record || name !== `${record.tag}.json` || (whose === 'own' && record.lifeline !== book.lifeline)) continue
    if (!(await isInOtherHands(record, book))) leftovers.push(record)
  }
  return leftovers
}

async function isInOtherHands({ machine, lifeline, takenAt }: LeaseRecord, book: LeaseBook): Promise<boolean> {
  if (machine !== hostname()) return Date.now() - Date.parse(takenAt) < LONGEST_LEASE_MS
  return lifeline !== book.lifeline && (await askAt(lifeline)) === 'alive'
}

export function fileOf(book: LeaseBook, { tag }: Claim): string {
  return path.join(book.dir, `${tag}.json`)
}

/** Tells keys and endpoints apart without holding them. */
export function accountOf({ variables, baseUrl }: Access): string {
  return sha256(JSON.stringify([Object.entries(variables).sort(), baseUrl])).slice(0, 12)
}
