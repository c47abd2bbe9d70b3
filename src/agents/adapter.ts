import type { Mode } from '../catalog/vocabulary.js'
import type { AgentEvent, AgentOutcome, Usage } from './events.js'

/** How to launch one kind of agent, and how to read what it prints. */
export interface Adapter {
  /** The name in `BENCHMARK_AGENTS`. */
  family: string
  /** The executable, unless `BENCHMARK_<AGENT>_BINARY` names another. */
  binary: string
  /** What to run when the executable is missing. */
  installHint?: string
  /** Makes it print its version. Default: `--version`. */
  versionArguments?: string[]
  /** Scripts that it runs and folders that they load from, which the sandbox must show. */
  scripts?: string[]
  /** Whether `launch` can hold it to `maxIterations`. */
  holdsIterations?: boolean
  /** Whether its stream gives a cost. A cost cap needs that or configured prices. */
  reportsCost?: boolean
  /** Whether `launch` connects the MCP servers of a hunt. */
  takesMcpServers?: boolean
  /** The file of project instructions that it loads by itself. Without one, they are put in its prompt. */
  instructionsFile?: string
  /** It explores by itself, and `BENCHMARK_BROWSER` gives it no tool. */
  hasOwnBrowser?: boolean
  /** Where its credential may be, best first. The first that is there is used, and no other. Default: it needs none. */
  credentials?(setup: AgentSetup): CredentialSource[]
  /** What to do when no credential is there. */
  loginHint?: string
  /** Names a setting that is missing or wrong, before anything starts. */
  findProblem?(setup: AgentSetup): string | undefined
  launch(request: LaunchRequest): Launch
  /** Default: the reader of custom commands, which knows the common usage fields. */
  createReader?(): StreamReader
}

export interface AgentSetup {
  model?: string
  effort?: string
  /** An API root as an OpenAI client would take it. It may or may not end in `/v1`. */
  baseUrl?: string
  /** False under `BENCHMARK_PREVENT_CHEATING`: web search and fetch tools must be off. */
  allowWeb: boolean
  supatest: { projectId?: string; machineMode: boolean; telemetry: boolean }
  /** The user's real HOME and variables, for finding a login. None of them reaches the agent by itself. */
  userHome: string
  userVariables: Readonly<Record<string, string>>
}

export type CredentialSource =
  /** `passAs` is the name that the CLI reads. `shared` marks a key that a judge uses too. */
  | { kind: 'variable'; name: string; passAs?: string; shared?: boolean }
  /** A login. It is linked, as tokens rotate, at `linkAt` in the private HOME. Never used with a `baseUrl`. */
  | { kind: 'file'; path: string; linkAt: string; label?: string }

/** Paths are as the agent sees them. Its HOME is private and starts empty. */
export interface LaunchRequest extends AgentSetup {
  prompt: string
  promptFile: string
  logFile?: string
  mode: Mode
  maxIterations: number
  workspace: string
  home: string
  /** Writable, outside the workspace. A `usage.json` left here is read. */
  runDir: string
  /** True inside bubblewrap. */
  sealed: boolean
  /** The source that was found; the harness passes or links it. With a `baseUrl` and no key, a variable is made up. */
  credential?: CredentialSource
  hunt?: HuntTools
}

export type McpServer = { type: 'http'; url: string } | { type: 'stdio'; command: string; args: string[] }

export interface HuntTools {
  mcpServers: Record<string, McpServer>
  /** It appears a minute before the time limit, with a message for the agent. */
  warningFile: string
}

export interface Launch {
  /** After the executable. No shell is involved, and no secret belongs here. */
  arguments: string[]
  /** Standard input. Default: the prompt. */
  input?: string
  variables?: Record<string, string>
  /** Files to write, by their path in the private HOME. */
  homeFiles?: Record<string, string>
}

/** Reads one run's standard output. It must keep only a bounded amount, however long that is. */
export interface StreamReader {
  /** Takes each line that is a JSON object. A line that makes it throw is counted as malformed. */
  read(line: Record<string, unknown>): AgentEvent[]
  /** Takes each other line. Without this method they are counted as malformed. */
  readText?(line: string): void
  finish(end: StreamEnd): Account | Promise<Account>
}

export interface StreamEnd {
  /** Null when we killed it. */
  exitCode: number | null
  /** The last few thousand characters. */
  stderr: string
  /** The private HOME and `runDir` as the harness sees them. The agent could write there: follow no link. */
  home: string
  runDir: string
}

export interface Account {
  outcome: AgentOutcome
  /** Of this invocation, sub-agents included. Null when unknown, never zeros. */
  usage: Usage | null
  model?: string
  /** What was still held back, such as the text of joined deltas. */
  events?: AgentEvent[]
}
