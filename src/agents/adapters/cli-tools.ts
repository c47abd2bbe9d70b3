import type { ToolCall, ToolKind } from '../events.js'

/** A CLI's own tools by name. */
export type ToolKinds = ReadonlyMap<string, ToolKind>

export function toolKinds(namesByKind: Partial<Record<ToolKind, string[]>>): ToolKinds {
  return new Map(Object.entries(namesByKind).flatMap(([kind, names]) => names.map((name) => [name, kind as ToolKind])))
}

// Each CLI joins the names of an MCP server and its tool in its own way.
const BROWSER_TOOL = /browser|playwright|puppeteer|chrome/i
const PATH_FIELDS = ['file_path', 'filePath', 'notebook_path']
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm

export function toolCall(kinds: ToolKinds, id: string, name: string, input: Record<string, unknown>): ToolCall {
  const kind = kinds.get(name) ?? (BROWSER_TOOL.test(name) ? 'browser' : 'other')
  const call: ToolCall = { type: 'tool-call', id, name, kind, input }
  if (kind === 'shell' && typeof input.command === 'string') call.command = input.command
  if (kind === 'read' || kind === 'write') call.paths = pathsIn(input)
  return call
}

function pathsIn(input: Record<string, unknown>): string[] {
  const patched = typeof input.patchText === 'string' ? [...input.patchText.matchAll(PATCHED_FILE)] : []
  return [...PATH_FIELDS.map((field) => input[field]), ...patched.map((match) => match[1])].filter(
    (path) => typeof path === 'string',
  )
}
