import path from 'node:path'
import type { Adapter, LaunchRequest } from '../adapter.js'
import { createCodexReader } from './codex-reader.js'
import { apiRootOf } from './endpoint.js'

const KEY = 'CODEX_API_KEY'

export const codex: Adapter = {
  family: 'codex',
  binary: 'codex',
  installHint: 'npm install -g @openai/codex',
  loginHint: `Run \`codex login\` (a login in the system's keyring is not used), or set ${KEY}.`,
  credentials: ({ userHome, userVariables }) => [
    { kind: 'variable', name: KEY },
    {
      kind: 'file',
      path: path.resolve(userVariables.CODEX_HOME || path.join(userHome, '.codex'), 'auth.json'),
      linkAt: '.codex/auth.json',
    },
    { kind: 'variable', name: 'OPENAI_API_KEY', passAs: KEY, shared: true },
  ],
  launch: (request) => ({
    arguments: [
      ...['exec', '--json', '--skip-git-repo-check'],
      // Its own sandbox needs bubblewrap too, and where that fails it exits with 0 although no tool worked.
      ...['--sandbox', 'danger-full-access'],
      ...(request.model ? ['--model', request.model] : []),
      '-',
    ],
    homeFiles: { '.codex/config.toml': configOf(request) },
  }),
  createReader: createCodexReader,
}

function configOf({ effort, baseUrl, allowWeb }: LaunchRequest): string {
  const settings = {
    approval_policy: 'never',
    // A login shell would replace the PATH.
    allow_login_shell: false,
    web_search: allowWeb ? 'live' : 'disabled',
    check_for_update_on_startup: false,
    'analytics.enabled': false,
    // These two come with the user's account, not from HOME.
    'features.apps': false,
    'features.plugins': false,
    'features.unbounded_connection_retries': false,
    ...(effort ? { model_reasoning_effort: effort } : {}),
    ...(baseUrl ? providerAt(baseUrl) : {}),
  }
  // JSON's strings, numbers and booleans are TOML's too.
  return Object.entries(settings)
    .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`)
    .join('')
}

function providerAt(baseUrl: string): object {
  return {
    model_provider: 'custom',
    'model_providers.custom.name': 'custom',
    'model_providers.custom.base_url': apiRootOf(baseUrl),
    'model_providers.custom.env_key': KEY,
    'model_providers.custom.wire_api': 'responses',
    'model_providers.custom.request_max_retries': 2,
    'model_providers.custom.stream_max_retries': 2,
  }
}
