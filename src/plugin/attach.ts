import path from 'node:path'
import type { Reporter, TestProject, TestSpecification, Vitest } from 'vitest/node'
import type { QaBenchOptions } from '../config/schema.js'
import { layoutOf } from '../paths.js'
import type { RunRequest } from '../run/plan.js'
import { configureEvalProject } from './eval-project.js'
import { resultsDirOf } from './hide-data.js'
import { hideEvalsFromStandardReporter } from './host-reporter.js'
import { pointToRuns } from './merged-reports.js'
import { sequenceEvals } from './sequencer.js'
import type { Session } from './session.js'
import { watchFixtures } from './watch.js'

const BRAND = Symbol.for('vitest-qa-bench')

/** How the plugin was set up, if it was. A config that several projects extend calls it once for each. */
export function attachmentOf(vitest: Vitest): { root: string; options: QaBenchOptions } | undefined {
  return vitest.config.reporters.map((reporter) => Object(reporter)[BRAND]).find(Boolean)
}

/** Connects the eval project to Vitest. Until an eval is about to run, the rest of the harness is not even loaded. */
export function attach(vitest: Vitest, project: TestProject, options: QaBenchOptions): void {
  const { root } = project.config
  configureEvalProject(project)
  if (vitest.config.watch) watchFixtures(vitest, layoutOf(root), resultsDirOf(root, options))
  let session: Session | undefined
  const printsErrors = hideEvalsFromStandardReporter(vitest, project, () => session?.problems ?? [])

  // Stays undefined when Vitest only lists tests.
  let specifications: readonly TestSpecification[] | undefined

  sequenceEvals(vitest, project, async (files) => {
    const hasOwnTests = specifications?.some((spec) => spec.project !== project) ?? false
    const fileFilters = fileFiltersOf(vitest)
    const isAsked = asksForEvals(vitest, project, fileFilters, hasOwnTests)
    if (hasOwnTests && !isAsked) return []

    session ??= new (await import('./session.js')).Session({ vitest, project, options, printsErrors })
    const occasion: RunRequest['occasion'] = vitest.config.watch ? 'watch' : isAsked ? 'asked' : 'unasked'
    if (!specifications) return session.list(files, { occasion: 'asked', fileFilters })
    return session.begin(files, { occasion, fileFilters }, specifications)
  })

  const reporter: Reporter = {
    onTestRunStart(all) {
      specifications = all
    },
    onTestModuleCollected: (module) => session?.collected(module),
    onTestCaseResult: (test) => session?.trialEnded(test),
    onUserConsoleLog: () => session?.beforeForeignOutput(),
    onTestRunEnd: (modules, errors, reason) =>
      vitest.config.mergeReports ? pointToRuns(vitest, modules) : session?.end(modules, errors, reason),
  }
  vitest.config.reporters.unshift(Object.assign(reporter, { [BRAND]: { root, options } }))
}

/** A filter such as `cart` that also matches the host's own tests was probably meant for those. */
function asksForEvals(vitest: Vitest, project: TestProject, fileFilters: string[], hasOwnTests: boolean): boolean {
  const { project: projectFilters, tagsFilter } = vitest.config
  if (projectFilters.includes(project.name)) return true
  if (
    fileFilters.some((filter) =>
      /(^|[/.])evals?([/.]|$)/i.test(path.relative(project.config.root, path.resolve(filter))),
    )
  )
    return true
  return (
    !hasOwnTests &&
    (fileFilters.length > 0 || vitest.getGlobalTestNamePattern() !== undefined || Boolean(tagsFilter?.length))
  )
}

/** Vitest has no public accessor for these. */
function fileFiltersOf(vitest: Vitest): string[] {
  return (vitest as { filenamePattern?: string[] }).filenamePattern ?? []
}
