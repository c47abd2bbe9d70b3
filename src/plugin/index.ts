import type { Plugin, TestProjectConfiguration, TestProjectInlineConfiguration } from 'vitest/config'
import type {} from 'vitest/node'
import type { QaBenchOptions } from '../config/schema.js'
import { packageRoot } from '../paths.js'
import { escapeRegExp } from '../text.js'
import { attach, attachmentOf } from './attach.js'
import { EVAL_PROJECT_NAME, isEvalProject } from './eval-project.js'
import { hideDataFromProjects } from './hide-data.js'

export type {
  Account,
  Adapter,
  AgentSetup,
  CredentialSource,
  Launch,
  LaunchRequest,
  StreamReader,
} from '../agents/adapter.js'
export type { AgentEvent, AgentOutcome, Usage } from '../agents/events.js'
export type { ContextProvider, ContextRequest } from '../context/provider.js'
export type { ProvidedPack } from '../store/context-schema.js'
export type { QaBenchOptions }

/**
 * Runs `evals/**\/*.eval.ts` as a benchmark. It takes over a project named `evals`, or else adds one,
 * so the config's own tests run as they did before.
 */
export function qaBench(options: QaBenchOptions = {}): Plugin {
  return {
    name: 'vitest-qa-bench',

    // Vitest calls `configureVitest` only for projects that will run, and a root that has projects does not.
    config(config) {
      const declared =
        config.test?.projects ?? (selectsEvalProject(process.argv) ? [{ extends: true as const }] : undefined)
      if (!declared || namesEvalProject(config)) return
      const projects = declared.some(namesEvalProject) ? declared : [...declared, evalProject(config.root)]
      config.test = { ...config.test, projects: projects.map((entry) => withPlugin(entry, options)) }
    },

    async configureVitest({ vitest, project, injectTestProjects }) {
      if (vitest.config.mode === 'benchmark') return
      hideDataFromProjects(vitest, project.config.root, options)
      if (attachmentOf(vitest)) return
      if (isEvalProject(project)) return attach(vitest, project, options)
      if (vitest.config.project.length > 0 || vitest.projects.some(isEvalProject)) return
      const [injected] = await injectTestProjects(evalProject(project.config.root))
      if (injected) attach(vitest, injected, options)
    },
  }
}

/** Every inline project gets the plugin, so that fixtures stay out of it even when `--project` leaves the evals out. */
function withPlugin(entry: TestProjectConfiguration, options: QaBenchOptions): TestProjectConfiguration {
  if (typeof entry !== 'object' || entry instanceof Promise || entry.extends === true) return entry
  return { ...entry, plugins: [...(entry.plugins ?? []), qaBench(options)] }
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
