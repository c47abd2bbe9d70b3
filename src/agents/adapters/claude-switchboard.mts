// Claude Code's sub-agents share its MCP servers, and so would share one browser. This gives each a server of its own.
// Usage: switchboard.mjs <folder> <command> [arguments...], where hooks leave their input in the folder.
// It is copied into the agent's HOME as a single file, so it imports only Node's own modules.
import { spawn } from 'node:child_process'
import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import path from 'node:path'
import { createInterface } from 'node:readline'

interface Message {
  id?: string | number
  method?: string
  params?: { _meta?: Record<string, string> }
}

interface Server {
  send(message: Message): void
  close(): void
}

const [folder = '', command = '', ...args] = process.argv.slice(2)
const agentOfCall = new Map<string, string>()
const servers = new Map<string, Server>()
let greeting: Message = {}

const print = (message: object): void => void process.stdout.write(`${JSON.stringify(message)}\n`)

function start(agent?: string): Server {
  const child = spawn(command, args, { stdio: ['pipe', 'pipe', 'inherit'] })
  const waiting = new Set<Message['id']>()
  const write = (message: object): void => void child.stdin.write(`${JSON.stringify(message)}\n`)
  child.stdin.on('error', () => {})
  createInterface({ input: child.stdout }).on('line', (line) => {
    const message: Message = JSON.parse(line)
    if (!agent || (!message.method && waiting.delete(message.id))) print(message)
  })
  child.on('close', (code) => {
    if (!agent) process.exit(code ?? 1)
    if (servers.get(agent) === server) servers.delete(agent)
    for (const id of waiting) print({ jsonrpc: '2.0', id, error: { code: -32000, message: 'The server has ended' } })
  })
  if (agent) {
    // Without capabilities it asks the client nothing, so no ids can clash.
    write({ ...greeting, id: 'greeting', params: { ...greeting.params, capabilities: {} } })
    write({ jsonrpc: '2.0', method: 'notifications/initialized' })
  }
  const server: Server = {
    send(message) {
      if (agent && message.id !== undefined) waiting.add(message.id)
      write(message)
    },
    close: () => void child.stdin.end(),
  }
  return server
}

function readHooks(): void {
  mkdirSync(folder, { recursive: true })
  for (const file of readdirSync(folder).map((name) => path.join(folder, name))) {
    try {
      const { hook_event_name: event, agent_id: agent, tool_use_id: call } = JSON.parse(readFileSync(file, 'utf8'))
      rmSync(file)
      if (event === 'SubagentStop') {
        servers.get(agent)?.close()
        servers.delete(agent)
      } else if (agent) agentOfCall.set(call, agent)
    } catch {
      // Its hook is still writing it.
    }
  }
}

const main = start()
readHooks()
setInterval(readHooks, 1000).unref()
createInterface({ input: process.stdin })
  .on('line', (line) => {
    const message: Message = JSON.parse(line)
    if (message.method === 'initialize') greeting = message
    if (message.method === 'notifications/cancelled') for (const server of servers.values()) server.send(message)
    readHooks()
    const agent = agentOfCall.get(message.params?._meta?.['claudecode/toolUseId'] ?? '')
    if (agent && !servers.has(agent)) servers.set(agent, start(agent))
    const server = servers.get(agent ?? '') ?? main
    server.send(message)
  })
  .on('close', () => {
    for (const server of [main, ...servers.values()]) server.close()
  })
