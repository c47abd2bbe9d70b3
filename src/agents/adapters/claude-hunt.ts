import { readFileSync } from 'node:fs'
import { compiledScript } from '../../paths.js'
import type { HuntTools, Launch } from '../adapter.js'
import { shellQuote } from '../command-template.js'
import { warningHooks } from './warning-hook.js'

const SWITCHBOARD = 'switchboard.mjs'

/** The MCP servers and hooks of a hunt. Only a hook is told which sub-agent makes a call, so it tells the switchboard. */
export function huntSetupOf(hunt: HuntTools, home: string): Pick<Launch, 'arguments' | 'homeFiles'> {
  const flagsOf = (mcpServers: object, hooks: object = {}): string[] => [
    ...['--mcp-config', JSON.stringify({ mcpServers })],
    ...[
      '--settings',
      JSON.stringify({ hooks: { ...warningHooks(hunt, 'PostToolUse', 'PostToolUseFailure'), ...hooks } }),
    ],
  ]
  const { playwright } = hunt.mcpServers
  if (playwright?.type !== 'stdio') return { arguments: flagsOf(hunt.mcpServers) }

  const folder = `${home}/.callers`
  const args = [`${home}/${SWITCHBOARD}`, folder, playwright.command, ...playwright.args]
  const hooks = [{ type: 'command', command: `cat > "$(mktemp ${shellQuote(`${folder}/XXXXXXXX`)})"` }]
  return {
    arguments: flagsOf(
      { ...hunt.mcpServers, playwright: { type: 'stdio', command: process.execPath, args } },
      { PreToolUse: [{ matcher: 'mcp__playwright__.*', hooks }], SubagentStop: [{ hooks }] },
    ),
    homeFiles: { [SWITCHBOARD]: readFileSync(compiledScript('agents/adapters/claude-switchboard.mjs'), 'utf8') },
  }
}
