import type { Plugin, TestProjectInlineConfiguration } from 'vitest/config'
import type {} from 'vitest/node'
import type { QaBenchOptions } from '../config/schema.js'
import { packageRoot } from '../paths.js'
import { escapeRegExp } from '../text.js'
import { attach, isAttached } from './attach.js'
import { EVAL_PROJECT_NAME, isEvalProject } from './eval-project.js'

export type { QaBenchOptions }

/**
 * Runs `evals/**\/*.eval.ts` as a benchmark. It takes over a project named `evals`, or else adds one,
 * so the config's own tests run as they did before.
 */
export function qaBench(options: QaBenchOptions = {}): Plugin {
  return {
    name: 'vitest-qa-bench',

    config(config) {
      const projects = config.test?.projects
      // Vitest calls `configureVitest` only for projects that will run, and in these two cases the root does not.
      const isRootLeftOut = projects ? !projects.some(namesEvalProject) : selectsEvalProject(process.argv)
      if (!isRootLeftOut || namesEvalProject(config)) return
      const evals = { ...evalProject(config.root), plugins: [qaBench(options)] }
      config.test = { ...config.test, projects: [...(projects ?? [{ extends: true }]), evals] }
    },

    async configureVitest({ vitest, project, injectTestProjects }) {
      if (isAttached(vitest)) return
      if (isEvalProject(project)) return attach(vitest, project, options)
      if (vitest.config.project.length > 0 || vitest.projects.some(isEvalProject)) return
      const [injected] = await injectTestProjects(evalProject(project.config.root))
      if (injected) attach(vitest, injected, options)
    },
  }
}

function evalProject(root: string | undefined): TestProjectInlineConfiguration {
  // In this package's own checkout, Vite would otherwise transform the built harness again for every run.
  const external = process.cwd() === packageRoot ? [new RegExp(`^${escapeRegExp(packageRoot)}/dist/`)] : []
  return { root, test: { name: EVAL_PROJECT_NAME, server: { deps: { external } } } }
}

function namesEvalProject(config: unknown): boolean {
  const name = Object(config).test?.name
  return (name?.label ?? name) === EVAL_PROJECT_NAME
}

function selectsEvalProject(argv: string[]): boolean {
  return argv.some(
    (arg, index) =>
      arg === `--project=${EVAL_PROJECT_NAME}` || (arg === '--project' && argv[index + 1] === EVAL_PROJECT_NAME),
  )
}
