import path from 'node:path'
import type { Adapter } from '../adapter.js'
import { configOf, hasProvider, keysOf, modelArguments } from './opencode-config.js'
import { createOpencodeReader } from './opencode-reader.js'

const ENDPOINT_KEY = 'OPENCODE_ENDPOINT_KEY'

/** Unless its config folder looks installed, every start downloads a package that only plugins need. */
const NOTHING_TO_INSTALL = {
  '.config/opencode/node_modules/.keep': '',
  '.config/opencode/package-lock.json': JSON.stringify({
    packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } },
  }),
}

export const opencode: Adapter = {
  family: 'opencode',
  binary: 'opencode',
  installHint: 'npm install -g opencode-ai',
  reportsCost: true,
  takesMcpServers: true,
  instructionsFile: 'AGENTS.md',
  loginHint: "Run `opencode auth login` for the model's provider, or set its key, such as ANTHROPIC_API_KEY.",
  credentials({ model = '', baseUrl, userHome, userVariables }) {
    if (baseUrl !== undefined) return [{ kind: 'variable', name: ENDPOINT_KEY }]
    const [provider = ''] = model.split('/')
    const login = {
      kind: 'file',
      path: path.resolve(userVariables.XDG_DATA_HOME || path.join(userHome, '.local/share'), 'opencode/auth.json'),
      linkAt: '.local/share/opencode/auth.json',
    } as const
    return [...(hasProvider(login, provider) ? [login] : []), ...keysOf(provider)]
  },
  findProblem({ model, baseUrl }) {
    if (!model) return 'it needs a model. Name it as opencode:<provider>/<model>, or set BENCHMARK_OPENCODE_MODEL.'
    if (baseUrl !== undefined || model.includes('/')) return undefined
    return `its model is "${model}", but it takes provider/model, as \`opencode models\` lists them.`
  },
  launch: (request) => ({
    arguments: [
      ...['run', '--format', 'json', '--thinking', '--auto', '--pure', '--dir', request.workspace],
      // Without a title it asks the model for one, and never prints what that used.
      ...['--title', 'task'],
      ...modelArguments(request),
    ],
    variables: {
      OPENCODE_CONFIG_CONTENT: JSON.stringify(configOf(request, ENDPOINT_KEY)),
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      ...(request.baseUrl === undefined ? {} : { OPENCODE_DISABLE_MODELS_FETCH: '1' }),
    },
    homeFiles: NOTHING_TO_INSTALL,
  }),
  createReader: createOpencodeReader,
}
