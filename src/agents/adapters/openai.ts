import { createRequire } from 'node:module'
import path from 'node:path'
import { compiledScript, packageRoot } from '../../paths.js'
import type { Adapter } from '../adapter.js'
import { apiRootOf } from './endpoint.js'
import { createOpenaiReader } from './openai-reader.js'

const LOOP = compiledScript('agents/openai-loop/main.mjs')
/** They may be linked from outside the loop's own node_modules. */
const LIBRARIES = ['openai', 'zod'].map((name) => createRequire(LOOP).resolve(name))

/** A bare model in our own minimal tool-calling loop: the baseline that an agent product has to beat. */
export const openai: Adapter = {
  family: 'openai',
  binary: process.execPath,
  // The sandbox hides the rest of this package, also where it is installed in a node_modules that it shows.
  scripts: [LOOP, path.dirname(LOOP), path.join(packageRoot, 'node_modules'), ...LIBRARIES],
  versionArguments: [LOOP, '--version'],
  holdsIterations: true,
  credentials: () => [{ kind: 'variable', name: 'OPENAI_API_KEY', shared: true }],
  loginHint: 'Set OPENAI_API_KEY, or set BENCHMARK_OPENAI_BASE_URL to an endpoint that needs no key.',
  createReader: createOpenaiReader,

  findProblem({ model, baseUrl }) {
    if (!model) return 'it needs a model. Name it as openai:<model>, or set BENCHMARK_OPENAI_MODEL.'
    if (baseUrl && !(URL.canParse(baseUrl) && /^https?:/i.test(baseUrl))) {
      return 'BENCHMARK_OPENAI_BASE_URL takes an http or https URL, such as http://127.0.0.1:11434/v1.'
    }
    return undefined
  },

  launch: ({ model, effort, baseUrl, maxIterations, hunt }) => ({
    arguments: [
      LOOP,
      `--model=${model}`,
      `--max-iterations=${maxIterations}`,
      ...(hunt ? [`--message-file=${hunt.warningFile}`] : []),
      ...(effort ? [`--effort=${effort}`] : []),
      ...(baseUrl ? [`--base-url=${apiRootOf(baseUrl)}`] : []),
    ],
  }),
}
