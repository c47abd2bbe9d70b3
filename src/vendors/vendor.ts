/** How to reach one vendor. Plain data, since it is sent to every worker. */
export interface Access {
  /** The vendor's own variables, such as its key. */
  variables: Record<string, string>
  /** What any program needs to run, such as the PATH. */
  system: Record<string, string>
  baseUrl?: string
  binary?: string
  /** The first pause before a call is tried again. */
  retryDelaySeconds: number
}

/** What a trial may have made at a vendor. */
export interface Claim {
  /** Chosen before anything is made and put on all of it, so that it is found even if the vendor's reply was lost. */
  tag: string
  /** The vendor's own name for it, once that is known. */
  id?: string
}

/** Anything outside the harness's processes where a trial makes things that would outlive it. */
export interface Vendor {
  name: string
  /** For messages, such as "E2B sandbox". */
  noun: string
  /** Ends all that belongs to the claim, which may be nothing. Gives `unknown` where it cannot be looked for. */
  release(claim: Claim, access: Access): Promise<'released' | 'unknown'>
}
