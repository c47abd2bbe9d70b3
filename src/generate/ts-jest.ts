import { z } from 'zod'
import type { TestSetup } from '../catalog/repository.js'
import type { Tree } from '../workspace/tree.js'
import { askRunner } from './runner-commands.js'
import type { Workbench } from './workbench.js'

const projectSchema = z.object({
  globals: z.looseObject({ 'ts-jest': z.looseObject({}).optional() }).default({}),
  transform: z.array(z.tuple([z.string(), z.string()], z.unknown())).default([]),
})
const configSchema = z.object({ configs: z.array(projectSchema) })

/**
 * The setup under which ts-jest only strips types, as the other runners do. Checking them takes most of a run's time.
 * Undefined where ts-jest is not used, or where one flag cannot stand for the globals of all of Jest's projects.
 */
export async function withoutTypeCheck(bench: Workbench, tree: Tree): Promise<TestSetup | undefined> {
  const setup = bench.repository.tests
  if (setup.runner !== 'jest') return undefined
  const { configs } = await askRunner(bench, tree, ['--showConfig'], configSchema)
  const usesTsJest = configs.some(({ transform }) => transform.some(([, module]) => /(^|\/)ts-jest\//.test(module)))
  const [flag, ...others] = new Set(
    configs.map(
      ({ globals }) =>
        `--globals=${JSON.stringify({ ...globals, 'ts-jest': { ...globals['ts-jest'], isolatedModules: true } })}`,
    ),
  )
  if (!usesTsJest || flag === undefined || others.length > 0) return undefined
  return {
    ...setup,
    // It warns on every run that it would rather have this setting in tsconfig.json.
    variables: { TS_JEST_LOG: 'stderr:error', ...setup.variables },
    runnerArguments: [...setup.runnerArguments, flag],
  }
}
