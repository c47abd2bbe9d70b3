import path from 'node:path'
import { InputError } from '../errors.js'
import { displayPath } from '../paths.js'
import { locateRun, openRun } from '../run/open-run.js'
import { baselineOf, whyUnfit } from '../scoring/baseline.js'
import { writeBaseline } from '../store/baseline-file.js'
import { count, oneLine } from '../text.js'
import { projectConfig } from './project-config.js'

export async function baseline(cwd: string, given: string, target: string): Promise<void> {
  const { config } = await projectConfig(cwd)
  const run = openRun(locateRun(given, cwd, config.resultsDir))
  const unfit = whyUnfit(run)
  if (unfit) throw new InputError(`The run "${given}" cannot become a baseline: ${unfit}.`)

  const promoted = baselineOf(run)
  const file = path.resolve(cwd, target)
  await writeBaseline(file, promoted)
  const agents = Object.keys(promoted.agents).join(', ')
  console.log(oneLine(`Wrote ${displayPath(file)}: ${agents} on ${count(Object.keys(promoted.evals).length, 'eval')}.`))
  const proxies = Object.entries(run.reproducibility.agents).filter(([, { layer }]) => layer !== 'real')
  if (proxies.length > 0)
    console.log(oneLine(`Left out as deterministic-proxy: ${proxies.map(([name]) => name).join(', ')}.`))
  if (!run.reproducibility.sandbox.sealed) console.log('The run was unsealed, so its agents could have read the keys.')
}
