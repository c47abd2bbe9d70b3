import { once } from 'node:events'
import path from 'node:path'
import { columns } from '../../reporters/columns.js'
import { loadCatalog } from '../catalog/catalog.js'
import { hasCode, InputError } from '../errors.js'
import { readJsonFile } from '../json-file.js'
import { layoutOf } from '../paths.js'
import {
  PROBE_STEPS,
  type Step,
  startScriptedModel,
  stepsSchema,
  stepsThatSolve,
  type Totals,
} from '../scripted-model/index.js'
import { didYouMean } from '../text.js'

export interface ScriptedModelFlags {
  script?: string
  solve?: string
  port?: string
}

export async function scriptedModel(root: string, flags: ScriptedModelFlags): Promise<void> {
  const port = portOf(flags.port ?? '0')
  const steps = await stepsOf(root, flags)
  const model = await startScriptedModel({ steps, port }).catch((error: unknown) => {
    if (!hasCode(error, 'EADDRINUSE', 'EACCES')) throw error
    throw new InputError(`Port ${port} is in use or not allowed. Give another, or leave out --port to get a free one.`)
  })
  const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')])
  console.log(instructions(model.baseUrl, flags))
  await stopped
  await model.close()
  console.log(`\n${totalsTable(model.totals())}`)
}

function portOf(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text)
  throw new InputError(`--port is "${text}", but it takes a whole number up to 65535.`)
}

async function stepsOf(root: string, { script, solve }: ScriptedModelFlags): Promise<Step[]> {
  if (script !== undefined && solve !== undefined) throw new InputError('Give --script or --solve, not both.')
  if (script !== undefined) return readJsonFile(path.resolve(root, script), stepsSchema)
  if (solve === undefined) return PROBE_STEPS

  const { entries } = loadCatalog(layoutOf(root))
  const entry = entries.find(({ evalId }) => evalId === solve)
  const ids = entries.map(({ evalId }) => evalId)
  if (!entry) throw new InputError(`--solve is "${solve}", but there is no such eval.${didYouMean(solve, ids)}`)
  if (entry.kind === 'broken') throw new InputError(entry.problem)
  return stepsThatSolve(entry.fixture)
}

function instructions(baseUrl: string, { script, solve }: ScriptedModelFlags): string {
  const evals = solve === undefined ? 'BENCHMARK_EVAL_LIMIT=1' : `BENCHMARK_EVAL_IDS=${solve}`
  const command = script === undefined && solve === undefined ? 'npx qa-bench doctor' : `${evals} npx qa-bench run`
  return `A scripted model is listening at ${baseUrl}

Try it in another terminal, in this folder:

  BENCHMARK_AGENTS=openai:scripted BENCHMARK_OPENAI_BASE_URL=${baseUrl} ${command}

For another agent, change the name in both settings, as in:

  BENCHMARK_AGENTS=claude BENCHMARK_CLAUDE_BASE_URL=${baseUrl} ${command}

Ctrl-C stops the server and prints the tokens that it reported.`
}

function totalsTable({ side, ...main }: Totals): string {
  const header = ['Requests', 'Count', 'Input', 'Cached input', 'Cache creation', 'Output', 'Total']
  const rows = Object.entries({ 'with tools': main, 'without tools': side }).map(([label, tally]) => [
    label,
    ...[
      tally.requests,
      tally.inputTokens,
      tally.cachedInputTokens,
      tally.cacheCreationInputTokens,
      tally.outputTokens,
      tally.totalTokens,
    ].map(String),
  ])
  return columns([header, ...rows]).join('\n')
}
