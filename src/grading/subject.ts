import { randomBytes } from 'node:crypto'
import { type AppBuild, loadApp } from '../apps/app.js'
import { InputError, messageOf } from '../errors.js'
import { displayPath } from '../paths.js'
import { isScript, parseNodes } from '../syntax.js'
import { revert } from '../workspace/changes.js'
import { type Tree, textOf } from '../workspace/tree.js'
import {
  applyPlacebos,
  applyVariant,
  filesTouchedBy,
  loadVariants,
  type Variant,
  withText,
} from '../workspace/variants.js'
import type { Evidence } from './grader.js'
import { isRunnerConfig } from './test-files.js'

export interface Build {
  project: Tree
  app?: AppBuild
}

/** What an agent's tests are run against: the fixture's app, or else the source in the workspace. */
export interface Subject {
  bugs: Variant[]
  refactors: Variant[]
  /**
   * Each call gives different bytes. With `respelt`, each bug's site also differs from what the agent saw,
   * so a test that recognises source text cannot tell a healthy build from a buggy one.
   */
  build(variants: Variant[], respelt: boolean): Build
}

export async function loadSubject(
  { fixture, before, after }: Evidence,
  wanted: { bugs?: readonly string[]; refactors?: readonly string[] },
): Promise<Subject> {
  const owner = fixture.app?.dir ?? fixture.keyDir
  const bugs = loadVariants(owner, 'bugs', wanted.bugs)
  const refactors = loadVariants(owner, 'refactors', wanted.refactors)
  const touched = filesTouchedBy([...bugs, ...refactors])
  const app = fixture.app && (await loadApp(fixture.app.dir))
  const project = revert(after, before, (file) => isRunnerConfig(file) || (!app && touched.has(file)))
  const healthy = app?.source ?? project
  for (const variant of [...bugs, ...refactors]) assertSound(variant, app?.source ?? before)

  return {
    bugs,
    refactors,
    build(variants, respelt) {
      const patched = variants.reduce(applyVariant, healthy)
      const source = withNoise(respelt ? applyPlacebos(patched, bugs) : patched, touched)
      return app ? { project, app: { ...app, source } } : { project: source }
    },
  }
}

/** A patch that breaks the syntax would be "caught" by any test at all. */
export function assertSound(variant: Variant, healthy: Tree): void {
  for (const tree of [applyVariant(healthy, variant), applyPlacebos(healthy, [variant])]) {
    for (const file of [...filesTouchedBy([variant])].filter(isScript)) {
      try {
        parseNodes(file, textOf(tree, file) ?? '')
      } catch (error) {
        throw new InputError(`${displayPath(variant.definedIn)} breaks the syntax of ${file}: ${messageOf(error)}`)
      }
    }
  }
}

export function withNoise(tree: Tree, files: Set<string>): Tree {
  return [...files].reduce((noisy, file) => {
    const text = isScript(file) || file.endsWith('.css') ? textOf(noisy, file) : undefined
    return text === undefined ? noisy : withText(noisy, file, `${text}\n/* ${randomBytes(8).toString('hex')} */\n`)
  }, tree)
}
