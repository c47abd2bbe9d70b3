import path from 'node:path'
import type { Adapter, Launch, LaunchRequest } from '../adapter.js'
import { unversionedRootOf } from './endpoint.js'
import { createGeminiReader } from './gemini-reader.js'
import { warningHooks } from './warning-hook.js'

const KEY = 'GEMINI_API_KEY'
const LOGIN = '.gemini/oauth_creds.json'
const THINKING_LEVELS = ['minimal', 'low', 'medium', 'high']

// Its tier puts a user's policy above the rule by which "yolo" allows everything.
const NO_WEB_POLICY = '[[rule]]\ntoolName = ["google_web_search", "web_fetch"]\ndecision = "deny"\npriority = 999\n'

export const gemini: Adapter = {
  family: 'gemini',
  binary: 'gemini',
  installHint: 'npm install -g @google/gemini-cli',
  holdsIterations: true,
  takesMcpServers: true,
  instructionsFile: 'GEMINI.md',
  loginHint: `Run \`gemini\` once to sign in with Google, or set ${KEY}.`,
  credentials: ({ userHome, userVariables }) => [
    { kind: 'variable', name: KEY },
    { kind: 'file', path: path.resolve(userVariables.GEMINI_CLI_HOME || userHome, LOGIN), linkAt: LOGIN },
    { kind: 'variable', name: 'GOOGLE_API_KEY', passAs: KEY, shared: true },
  ],
  findProblem({ model, effort }) {
    if (effort === undefined) return undefined
    if (!model) return 'an effort needs a model. Name it as gemini:<model>, or set BENCHMARK_GEMINI_MODEL.'
    const [fits, takes] = takesBudget(model)
      ? [/^\d+$/.test(effort), 'a number of thinking tokens']
      : [THINKING_LEVELS.includes(effort), THINKING_LEVELS.join(', ')]
    return fits ? undefined : `BENCHMARK_GEMINI_EFFORT is "${effort}", but ${model} takes ${takes}.`
  },
  launch(request) {
    const { model, baseUrl, allowWeb, credential, userVariables } = request
    const project = credential?.kind === 'file' ? userVariables.GOOGLE_CLOUD_PROJECT : undefined
    const { input, homeFiles } = deliveryOf(request.prompt)
    return {
      input,
      arguments: [
        ...['--output-format', 'stream-json', '--approval-mode', 'yolo', '--skip-trust'],
        ...(model ? ['--model', model] : []),
      ],
      variables: {
        // A login that has expired must fail, not open a browser.
        NO_BROWSER: 'true',
        ...(baseUrl ? { GOOGLE_GEMINI_BASE_URL: unversionedRootOf(baseUrl) } : {}),
        // The login of a Workspace account works only with its project.
        ...(project ? { GOOGLE_CLOUD_PROJECT: project } : {}),
      },
      homeFiles: {
        ...homeFiles,
        '.gemini/settings.json': JSON.stringify(settingsOf(request)),
        ...(allowWeb ? {} : { '.gemini/policies/no-web.toml': NO_WEB_POLICY }),
      },
    }
  },
  createReader: createGeminiReader,
}

/**
 * It takes each @word for a file and rewrites it: the tag @smoke becomes @smoke.spec.ts.
 * The text of a custom command is left alone, unless it has the command's own syntax.
 */
function deliveryOf(prompt: string): Pick<Launch, 'input' | 'homeFiles'> {
  if (!prompt.includes('@')) return {}
  if (/[!@]\{|\{\{args\}\}|\x7f/.test(prompt)) return { input: prompt.replace(/(?<!\\)@/g, '\\@') }
  return {
    input: '/bench-task',
    homeFiles: { '.gemini/commands/bench-task.toml': `prompt = ${JSON.stringify(prompt)}\n` },
  }
}

function takesBudget(model: string): boolean {
  return model.startsWith('gemini-2')
}

function settingsOf({ model, effort, maxIterations, credential, hunt }: LaunchRequest): object {
  return {
    security: { auth: { selectedType: credential?.kind === 'file' ? 'oauth-personal' : 'gemini-api-key' } },
    // Its default of 10 attempts takes nearly four minutes.
    general: { maxAttempts: 3, enableAutoUpdate: false, enableAutoUpdateNotification: false },
    model: { maxSessionTurns: maxIterations },
    privacy: { usageStatisticsEnabled: false },
    advanced: { ignoreLocalEnv: true },
    ...(hunt && { mcpServers: hunt.mcpServers, hooks: warningHooks(hunt, 'AfterTool') }),
    ...(model && effort ? { modelConfigs: { customOverrides: [thinkingOverride(model, effort)] } } : {}),
  }
}

function thinkingOverride(model: string, effort: string): object {
  const thinkingConfig = takesBudget(model)
    ? { thinkingBudget: Number(effort) }
    : { thinkingLevel: effort.toUpperCase() }
  // Every chat model extends this alias, and the CLI may swap the named model for a variant of it.
  return {
    match: { model: takesBudget(model) ? 'chat-base-2.5' : 'chat-base-3' },
    modelConfig: { generateContentConfig: { thinkingConfig } },
  }
}
