import { allOf } from '../all-of.js'
import { type Draft, type Drop, KINDS, type Kind, type Lead } from './kinds/lead.js'

export type Leads = Record<Kind, AsyncIterator<Lead>>

export interface Find {
  subject: string
  draft: Draft
}

/** Follows leads in their order until enough have given a draft, so timing has no say in which those are. */
export class Prospector {
  private readonly exhausted = new Set<Kind>()

  constructor(
    private readonly leads: Leads,
    private readonly onResult: (kind: Kind, subject: string, result: Draft | Drop) => void,
  ) {}

  /** Evens out the kinds, with those in `kept`. Where one kind runs out, the others fill in. */
  async find(amount: number, kept: Kind[]): Promise<Find[]> {
    const finds: Find[] = []
    while (finds.length < amount && this.exhausted.size < KINDS.length) {
      const present = [...kept, ...finds.map(({ draft }) => draft.kind)]
      const wanted = Array.from({ length: amount - finds.length }, () => this.addRarest(present))
      finds.push(...(await allOf(wanted.map((kind) => this.next(kind)))).filter((find) => find !== undefined))
    }
    return finds.sort((a, b) => a.draft.id.localeCompare(b.draft.id, 'en'))
  }

  private addRarest(present: Kind[]): Kind {
    const amountOf = (kind: Kind): number =>
      this.exhausted.has(kind) ? Number.MAX_SAFE_INTEGER : present.filter((each) => each === kind).length
    const rarest = KINDS.reduce((best, kind) => (amountOf(kind) < amountOf(best) ? kind : best))
    present.push(rarest)
    return rarest
  }

  private async next(kind: Kind): Promise<Find | undefined> {
    for (let step = await this.leads[kind].next(); !step.done; step = await this.leads[kind].next()) {
      const { subject, ...lead } = step.value
      const result = 'pursue' in lead ? await lead.pursue() : lead
      this.onResult(kind, subject, result)
      if (result.status === 'drafted') return { subject, draft: result }
    }
    this.exhausted.add(kind)
    return undefined
  }
}
