/** How processes are confined on this machine. */
export type Seal = { kind: 'bwrap'; binary: string } | { kind: 'none'; reason: string }

/** What the main process found out about the machine. Plain data, since it is sent to every worker. */
export interface Host {
  seal: Seal
  projectRoot: string
  /** Outside the checkout; holds every live workspace. */
  scratchDir: string
  home: string
  /** The PATH of launched processes. */
  path: string[]
  /** Passed to every launched process: locale and time zone. */
  variables: Record<string, string>
  /** Readable in every sandbox. */
  readable: string[]
  /** Hidden, except for readable paths inside them: HOME and the checkout. */
  veiled: string[]
  /** Hidden whatever else is readable: keys, `.env`, results, other trials. */
  forbidden: string[]
  browserPath?: string
}
