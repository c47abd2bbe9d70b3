import { writeFile } from 'node:fs/promises'
import type { McpServer } from '../agents/adapter.js'
import { shellQuote } from '../agents/command-template.js'
import type { BrowserTool } from '../config/schema.js'
import type { Cell } from '../sandbox/cell.js'

export const PLAYWRIGHT_PACKAGE = '@playwright/test'
export const PACKAGE_OF_TOOL: Record<BrowserTool, string> = {
  'playwright-mcp': '@playwright/mcp',
  'agent-browser': 'agent-browser',
}

export interface BrowserSetup {
  mcpServers: Record<string, McpServer>
  variables: Record<string, string>
}

/** Every tool starts Chromium through one script, so that one set of flags holds them all to the app. With `cdpUrl`, it connects there instead. */
export async function setUpBrowser(
  cell: Cell,
  tool: BrowserTool | undefined,
  fence: { origins: string[]; deadEndUrl: string } | undefined,
  cdpUrl?: string,
): Promise<BrowserSetup> {
  const flags = [
    // Chromium's own sandbox cannot start inside ours, or as root.
    '--no-sandbox',
    ...(fence
      ? [
          `--proxy-server=${fence.deadEndUrl}`,
          `--proxy-bypass-list=<-loopback>;${fence.origins.map((url) => new URL(url).host).join(';')}`,
        ]
      : []),
  ]
  const script = `#!/bin/sh\nexec ${shellQuote(cell.host.browserPath ?? '')} "$@" ${flags.map(shellQuote).join(' ')}\n`
  await cell.makeFolders('bin')
  await writeFile(cell.outside('bin', 'hunt-chromium'), script, { mode: 0o755 })
  const chromium = cell.inside('bin', 'hunt-chromium')

  const variables = { CHROMIUM_PATH: chromium }
  if (tool === 'agent-browser') {
    const own: Record<string, string> = cdpUrl
      ? { AGENT_BROWSER_CDP: cdpUrl }
      : { AGENT_BROWSER_EXECUTABLE_PATH: chromium }
    // Its socket's path must be short.
    return { mcpServers: {}, variables: { ...variables, ...own, AGENT_BROWSER_SOCKET_DIR: cell.inside('tmp') } }
  }
  if (tool === undefined) return { mcpServers: {}, variables }
  const args = [
    cell.inside('node_modules', PACKAGE_OF_TOOL[tool], 'cli.js'),
    ...(cdpUrl
      ? ['--cdp-endpoint', cdpUrl]
      : ['--headless', '--isolated', '--browser', 'chromium', '--executable-path', chromium]),
    ...['--output-dir', cell.inside('run', 'browser')],
  ]
  return { mcpServers: { playwright: { type: 'stdio', command: process.execPath, args } }, variables }
}
