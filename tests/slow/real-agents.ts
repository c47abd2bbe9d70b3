import { once } from 'node:events'
import { createServer, request as forward } from 'node:http'
import { text } from 'node:stream/consumers'
import fs from 'fs-extra'
import { onTestFinished } from 'vitest'
import { startScriptedModel } from '../../src/scripted-model/index.js'
import pins from '../agent-clis/package.json' with { type: 'json' }
import { checkout, createProject, temporaryFolder } from '../support/project.js'

export const CLI_PATH = `${checkout}/tests/agent-clis/node_modules/.bin:${process.env.PATH}`

export const REAL_AGENTS = {
  codex: { model: 'gpt-5.5', keyName: 'CODEX_API_KEY', version: pins.dependencies['@openai/codex'] },
  claude: {
    model: 'claude-sonnet-4-6',
    keyName: 'ANTHROPIC_API_KEY',
    version: pins.dependencies['@anthropic-ai/claude-code'],
  },
  gemini: { model: 'gemini-2.5-pro', keyName: 'GEMINI_API_KEY', version: pins.dependencies['@google/gemini-cli'] },
  opencode: { model: 'scripted', keyName: 'OPENCODE_ENDPOINT_KEY', version: pins.dependencies['opencode-ai'] },
  openai: { model: 'scripted', keyName: 'OPENAI_API_KEY' },
}

export const FAMILIES = Object.keys(REAL_AGENTS)

export const MCP_TOOLS = {
  codex: (server, tool) => ({ tool, namespace: `mcp__${server}` }),
  claude: (server, tool) => ({ tool: `mcp__${server}__${tool}` }),
  gemini: (server, tool) => ({ tool: `mcp_${server}_${tool}` }),
  opencode: (server, tool) => ({ tool: `${server}_${tool}` }),
}

export function withBrowserTools(files) {
  const project = createProject(files)
  for (const name of ['@playwright/mcp', 'agent-browser']) {
    fs.ensureSymlinkSync(`${checkout}/tests/agent-clis/node_modules/${name}`, `${project.root}/node_modules/${name}`)
  }
  return project
}

export const heardBy = (model) => JSON.stringify(model.requests.map(({ body }) => body))

export function keyOf(family) {
  return `sk-made-up-${family}-0123456789`
}

/** Gives each agent a scripted model of its own. `steps` may be a function of the family. */
export async function onScriptedModels(families, steps) {
  const proxy = await refusingProxy()
  const env = {
    BENCHMARK_AGENTS: families.join(),
    BENCHMARK_SANDBOX: 'bwrap',
    BENCHMARK_PARALLELISM: '5',
    BENCHMARK_PROVIDER_RETRIES: '0',
    BENCHMARK_TIMEOUT_SECONDS: '240',
    HOME: temporaryFolder(),
    PATH: CLI_PATH,
    ...proxy.variables,
  }
  const models = {}
  for (const family of families) {
    models[family] = await startScriptedModel({ steps: typeof steps === 'function' ? steps(family) : steps })
    onTestFinished(models[family].close)
    env[`BENCHMARK_${family.toUpperCase()}_BASE_URL`] = models[family].baseUrl
    env[`BENCHMARK_${family.toUpperCase()}_MODEL`] = REAL_AGENTS[family].model
    env[REAL_AGENTS[family].keyName] = keyOf(family)
  }
  return { env, models, otherHosts: proxy.hosts }
}

/** Whatever a CLI tries to send beyond loopback ends here. */
export async function refusingProxy() {
  const hosts = []
  const server = createServer((request, response) => {
    hosts.push(request.headers.host)
    response.writeHead(502).end()
  })
  server.on('connect', (request, socket) => {
    hosts.push(request.url)
    socket.on('error', () => {}).end('HTTP/1.1 502 Bad Gateway\r\n\r\n')
  })
  const url = await listen(server)
  return { hosts, variables: { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: '127.0.0.1,localhost' } }
}

/** Stands in for an app under test. */
export function serve(text) {
  return listen(createServer((_, response) => response.end(text)))
}

/** Sends each request to the scripted model that `modelFor` picks by its body. */
export function startRouter(modelFor) {
  return listen(
    createServer(async (request, response) => {
      const { method, url, headers } = request
      const body = await text(request)
      const onward = forward(new URL(url, modelFor(body).baseUrl), { method, headers })
      onward.on('response', (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)))
      onward.on('error', () => response.destroy()).end(body)
    }),
  )
}

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return `http://127.0.0.1:${server.address().port}`
}

/** What the server sent, in the form of a trial's `tokenUsage`. */
export function truthOf(model) {
  const { requests: _, side, ...buckets } = model.totals()
  return Object.fromEntries(Object.entries(buckets).map(([bucket, count]) => [bucket, count + side[bucket]]))
}
