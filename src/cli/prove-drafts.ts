import { readFile } from 'node:fs/promises'
import path from 'node:path'
import fs from 'fs-extra'
import { loadCatalog } from '../catalog/catalog.js'
import type { Config } from '../config/load.js'
import { InputError } from '../errors.js'
import type { Draft, Material } from '../generate/kinds/lead.js'
import { writeEvals } from '../generate/suite-files.js'
import { layoutOf, PACKAGE_NAME, packageRoot } from '../paths.js'
import { createRunFolder } from '../store/run-folder.js'
import { findingsOn } from '../validate/findings.js'
import { progressIn, proofsIn } from '../validate/proofs.js'
import { findPackage } from '../workspace/dependencies.js'
import { runErrand } from './start-vitest.js'

export interface ProofSetting {
  scratchDir: string
  root: string
  config: Config
  signal: AbortSignal
  onProgress(done: number): void
}

/**
 * Validates drafts in a project of their own, so that the user's gets only evals that hold.
 * Gives the problems of each, and leaves out one that an interruption cut short.
 */
export async function proveDrafts(
  drafts: Draft[],
  material: Material,
  setting: ProofSetting,
): Promise<Map<string, string[]>> {
  const project = await createProject(setting)
  await writeEvals(project, drafts, material)
  const runDir = await createRunFolder(path.join(project, 'results'), undefined)
  const log = path.join(project, 'vitest.log')
  const watch = setInterval(() => setting.onProgress(proofsIn(runDir).size), 5000)
  const errand = { kind: 'validate', referenceRuns: 1 } as const
  await runErrand(
    project,
    errand,
    drafts.map(({ id }) => id),
    runDir,
    undefined,
    log,
  ).finally(() => clearInterval(watch))

  const progress = progressIn(runDir)
  const problems = new Map<string, string[]>()
  for (const entry of loadCatalog(layoutOf(project)).entries) {
    const { trials = [], isComplete } = progress.get(entry.evalId) ?? {}
    if (entry.kind === 'ready' && isComplete)
      problems.set(entry.evalId, (await findingsOn(entry.fixture, trials)).problems)
    else if (!setting.signal.aborted)
      throw new InputError(`Validation did not run to its end:\n${(await readFile(log, 'utf8')).slice(-2000)}`)
  }
  return problems
}

async function createProject({ scratchDir, root, config }: ProofSetting): Promise<string> {
  const project = await fs.mkdtemp(path.join(scratchDir, 'project-'))
  const { sandbox, gradeTimeoutSeconds, gradeParallelism } = config.settings
  const sandboxRead = config.settings.sandboxRead.map((entry) =>
    /^[~$]/.test(entry) ? entry : path.resolve(root, entry),
  )
  const options = JSON.stringify({ sandbox, sandboxRead, gradeTimeoutSeconds, gradeParallelism })
  await fs.outputJson(path.join(project, 'package.json'), { type: 'module' })
  await fs.outputFile(
    path.join(project, 'vitest.config.js'),
    `import { qaBench } from '${PACKAGE_NAME}/plugin'\nexport default { plugins: [qaBench(${options})] }\n`,
  )
  await fs.ensureSymlink(packageRoot, path.join(project, 'node_modules', PACKAGE_NAME))
  await fs.ensureSymlink(findPackage('vitest', packageRoot) ?? '', path.join(project, 'node_modules', 'vitest'))
  return project
}
