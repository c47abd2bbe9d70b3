import path from 'node:path'
import type { Adapter, Launch, LaunchRequest } from '../adapter.js'
import { createSupatestReader } from './supatest-reader.js'

const LOGIN = '.supatest/token.json'

export const supatest: Adapter = {
  family: 'supatest',
  binary: 'supatest',
  installHint: 'npm install -g @supatest/cli',
  holdsIterations: true,
  loginHint: 'Set SUPATEST_API_KEY.',
  credentials: ({ userHome }) => [
    { kind: 'variable', name: 'SUPATEST_API_KEY' },
    { kind: 'file', path: path.join(userHome, LOGIN), linkAt: LOGIN },
  ],
  findProblem({ supatest: { projectId }, baseUrl }) {
    if (!projectId) {
      return 'BENCHMARK_SUPATEST_PROJECT_ID is not set. Name a project for the benchmark, as your own is never used.'
    }
    if (baseUrl === undefined) return undefined
    return (
      'Supatest takes no model endpoint. Unset BENCHMARK_SUPATEST_BASE_URL; ' +
      'for another Supatest server, name SUPATEST_API_URL in BENCHMARK_SUPATEST_ENV.'
    )
  },
  launch(request) {
    const { model, mode, workspace, maxIterations, logFile, runDir, supatest: settings } = request
    const options = [
      // Supatest has no mode for hunts. This one explores a running app.
      ...['--mode', mode === 'hunt' ? 'test-feature' : mode],
      ...['--model', model ?? 'premium', '--cwd', workspace, '--max-iterations', String(maxIterations)],
      ...(settings.projectId ? ['--project-id', settings.projectId] : []),
      ...(logFile ? ['--logs', logFile] : []),
    ]
    return {
      ...(settings.machineMode ? inMachineMode(request, options) : headless(request, options)),
      variables: { SUPATEST_EVAL_TELEMETRY: settings.telemetry ? '1' : '0', SUPATEST_RUN_ARTIFACT_DIR: runDir },
    }
  },
  createReader: createSupatestReader,
}

function inMachineMode({ prompt }: LaunchRequest, options: string[]): Launch {
  const message = { type: 'user', message: { role: 'user', content: [{ type: 'text', text: prompt }] } }
  return {
    arguments: ['--output-format', 'stream-json', '--input-format', 'stream-json', ...options],
    input: `${JSON.stringify(message)}\n`,
  }
}

function headless({ prompt }: LaunchRequest, options: string[]): Launch {
  // A prompt that opens with a list item would be taken for an option.
  return { arguments: [prompt.startsWith('-') ? ` ${prompt}` : prompt, '--headless', ...options], input: '' }
}
