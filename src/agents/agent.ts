export type Layer = 'real' | 'deterministic-proxy'

/** A free, scripted agent that lays a solution from the key over the workspace. */
export interface CalibrationAgent {
  kind: 'calibration'
  name: string
  plays: 'reference' | 'noop' | 'wrong'
  /** For `wrong:<name>`; otherwise every wrong solution is played. */
  only?: string
}

/** An agent that is a shell command. */
export interface CommandAgent {
  kind: 'command'
  name: string
  layer: Layer
  template: string
  model?: string
  effort?: string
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
