import path from 'node:path'
import type { Adapter, AgentSetup, CredentialSource } from '../adapter.js'
import { createMimocodeReader, MIMOCODE_HOME } from './mimocode-reader.js'
import { configOf, hasProvider, keysOf, modelArguments } from './opencode-config.js'

const ENDPOINT_KEY = 'MIMOCODE_API_KEY'

export const mimocode: Adapter = {
  family: 'mimocode',
  binary: 'mimo',
  installHint: 'npm install -g @mimo-ai/cli',
  takesMcpServers: true,
  instructionsFile: 'AGENTS.md',
  loginHint: "Run `mimo` once to log in, or name a model as provider/model and set that provider's key.",
  credentials: (setup) =>
    setup.baseUrl === undefined
      ? sourcesFor(setup, setup.model?.split('/')[0])
      : [{ kind: 'variable', name: ENDPOINT_KEY }],
  findProblem({ model, baseUrl }) {
    if (baseUrl !== undefined) return model ? undefined : 'its endpoint needs a model. Set BENCHMARK_MIMOCODE_MODEL.'
    if (model === undefined || model.includes('/')) return undefined
    return `its model is "${model}", but it takes provider/model, such as xiaomi/mimo-v2.5-pro.`
  },
  launch(request) {
    const { baseUrl, workspace, home } = request
    return {
      arguments: [
        ...['run', '--format', 'json', '--thinking', '--dangerously-skip-permissions', '--dir', workspace],
        // Without a title it asks the model for one, and never prints what that used.
        ...['--title', 'task'],
        ...modelArguments(request),
      ],
      variables: {
        MIMOCODE_HOME: path.join(home, MIMOCODE_HOME),
        MIMOCODE_CONFIG_CONTENT: JSON.stringify(configOf(request, ENDPOINT_KEY)),
        MIMOCODE_PURE: 'true',
        MIMOCODE_ENABLE_ANALYSIS: 'false',
        MIMOCODE_DISABLE_AUTOUPDATE: 'true',
        MIMOCODE_DISABLE_LSP_DOWNLOAD: 'true',
        ...(baseUrl === undefined ? {} : { MIMOCODE_DISABLE_MODELS_FETCH: 'true' }),
      },
    }
  },
  createReader: createMimocodeReader,
}

function sourcesFor(setup: AgentSetup, provider: string | undefined): CredentialSource[] {
  const logins = loginsOf(setup).filter((login) => provider === undefined || hasProvider(login, provider))
  return [...logins, ...keysOf(provider ?? 'xiaomi')]
}

function loginsOf({ userHome, userVariables }: AgentSetup): Extract<CredentialSource, { kind: 'file' }>[] {
  const dataFolders = userVariables.MIMOCODE_HOME
    ? [path.join(userVariables.MIMOCODE_HOME, 'data')]
    : [
        path.join(userVariables.XDG_DATA_HOME || path.join(userHome, '.local/share'), 'mimocode'),
        path.join(userHome, 'Library/Application Support/mimocode'),
      ]
  const linkAt = `${MIMOCODE_HOME}/data/auth.json`
  return dataFolders.map((folder) => ({ kind: 'file', path: path.join(folder, 'auth.json'), linkAt }))
}
