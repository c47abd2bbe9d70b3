import type { BrowserTool } from '../config/schema.js'
import type { CredentialSource } from './adapter.js'
import type { CalibrationFamily, Play } from './calibration.js'

export type Layer = 'real' | 'deterministic-proxy'

/** A free, scripted agent that lays a solution from the key over the workspace. */
export interface CalibrationAgent {
  kind: 'calibration'
  name: string
  plays: CalibrationFamily | Play[]
  /** For `reference:<name>` and `wrong:<name>`. A plain `wrong` plays every wrong solution. */
  only?: string
}

/** An agent that is launched, by its adapter or by a shell command of the user's. */
export interface CommandAgent {
  kind: 'command'
  name: string
  family: string
  layer: Layer
  template?: string
  /** It works at its vendor, and is not launched. */
  isHosted?: boolean
  /** What it explores a hunt with. */
  browser?: BrowserTool
  instructionsFile?: string
  holdsIterations: boolean
  credential?: CredentialSource
  /** For people: whose account pays. Absent when no credential was found. */
  billing?: string
  model?: string
  effort?: string
  maxSubagents?: number
  binary?: string
  version?: string
  baseUrl?: string
  /** All that it gets of the user's environment. */
  variables: Record<string, string>
  /** Its install, which the sandbox shows. */
  readable: string[]
  /** Commands that were found in the checkout's own `node_modules/.bin`, which is not on its PATH. */
  linkedCommands: Record<string, string>
}

/** Plain data, since it is sent to every worker. */
export type Agent = CalibrationAgent | CommandAgent

export function layerOf(agent: Agent): Layer {
  return agent.kind === 'calibration' ? 'deterministic-proxy' : agent.layer
}
