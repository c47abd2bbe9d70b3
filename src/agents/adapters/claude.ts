import path from 'node:path'
import type { Adapter, AgentSetup, CredentialSource, LaunchRequest } from '../adapter.js'
import { huntSetupOf } from './claude-hunt.js'
import { createClaudeReader } from './claude-reader.js'
import { unversionedRootOf } from './endpoint.js'
import { KEYCHAINS, keychainIn } from './keychain.js'

const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max']
const WEB_TOOLS = 'WebSearch,WebFetch'

export const claude: Adapter = {
  family: 'claude',
  binary: 'claude',
  installHint: 'npm install -g @anthropic-ai/claude-code',
  holdsIterations: true,
  reportsCost: true,
  takesMcpServers: true,
  instructionsFile: 'CLAUDE.md',
  loginHint: 'Run `claude auth login`, or set ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN (`claude setup-token`).',
  credentials: (setup) =>
    setup.baseUrl === undefined
      ? [variable('ANTHROPIC_API_KEY'), variable('CLAUDE_CODE_OAUTH_TOKEN'), loginOf(setup)]
      : [variable('ANTHROPIC_AUTH_TOKEN'), variable('ANTHROPIC_API_KEY')],
  findProblem: ({ effort }) =>
    effort === undefined || EFFORTS.includes(effort)
      ? undefined
      : `BENCHMARK_CLAUDE_EFFORT is "${effort}", but it takes ${EFFORTS.join(', ')}.`,
  launch(request) {
    const { model, effort, baseUrl, allowWeb, maxIterations, hunt } = request
    const ofHunt = hunt && huntSetupOf(hunt, request.home)
    return {
      homeFiles: ofHunt?.homeFiles,
      arguments: [
        // Partial messages are the only record of the output tokens before a kill.
        ...['--print', '--output-format', 'stream-json', '--verbose', '--include-partial-messages'],
        ...['--setting-sources', 'project', '--strict-mcp-config', '--max-turns', String(maxIterations)],
        ...permissionsOf(request),
        ...(ofHunt?.arguments ?? []),
        ...(allowWeb ? [] : ['--disallowedTools', WEB_TOOLS]),
        ...(model ? ['--model', model] : []),
        ...(effort ? ['--effort', effort] : []),
      ],
      variables: {
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        // Its default of 10 takes three minutes to give up.
        CLAUDE_CODE_MAX_RETRIES: '3',
        ...(baseUrl ? { ANTHROPIC_BASE_URL: unversionedRootOf(baseUrl) } : {}),
        ...keychainEntryOf(request),
      },
    }
  },
  createReader: createClaudeReader,
}

function variable(name: string): CredentialSource {
  return { kind: 'variable', name }
}

function loginOf({ userHome, userVariables }: AgentSetup): CredentialSource {
  if (process.platform === 'darwin') return keychainIn(userHome)
  const folder = userVariables.CLAUDE_CONFIG_DIR || path.join(userHome, '.claude')
  return { kind: 'file', path: path.resolve(folder, '.credentials.json'), linkAt: '.claude/.credentials.json' }
}

/** The Keychain has an entry for each config folder. This names the user's without loading anything else from it. */
function keychainEntryOf({ credential, userVariables }: LaunchRequest): Record<string, string> {
  const folder = userVariables.CLAUDE_CONFIG_DIR
  const usesKeychain = credential?.kind === 'file' && credential.linkAt === KEYCHAINS
  return usesKeychain && folder ? { CLAUDE_SECURESTORAGE_CONFIG_DIR: folder } : {}
}

/** It refuses to skip its permission checks for root, so there each tool is allowed by name. Sealed, nobody is root. */
function permissionsOf({ sealed, allowWeb, hunt }: LaunchRequest): string[] {
  if (sealed || process.getuid?.() !== 0) return ['--permission-mode', 'bypassPermissions']
  const tools = ['Bash,Read,Edit,Write,Glob,Grep,Skill,Monitor,NotebookEdit,Workflow', ...(allowWeb ? [WEB_TOOLS] : [])]
  const servers = Object.keys(hunt?.mcpServers ?? {}).map((name) => `mcp__${name}`)
  return ['--permission-mode', 'acceptEdits', '--allowedTools', [...tools, ...servers].join()]
}
