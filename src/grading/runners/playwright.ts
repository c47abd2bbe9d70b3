import { escapeRegExp } from '../../text.js'
import { findConfig } from '../../workspace/dependencies.js'
import type { Driver } from './driver.js'

const GRADING_CONFIG = 'grading.playwright.config.ts'

/** Keeps the task's own timeouts and projects, so a test behaves at grading as it did for the agent. */
function gradingConfig(taskConfig: string | undefined): string {
  return `${taskConfig ? `import own from './${taskConfig}'` : 'const own = { use: { actionTimeout: 5000 } }'}

const { BASE_URL, CHROMIUM_PATH } = process.env
const graded = (use = {}) => ({
  ...use,
  ...(BASE_URL && { baseURL: BASE_URL }),
  launchOptions: { ...use.launchOptions, executablePath: CHROMIUM_PATH },
  headless: true,
  trace: 'off',
  video: 'off',
  screenshot: 'off',
})

export default {
  ...own,
  forbidOnly: false,
  captureGitInfo: { commit: false, diff: false },
  use: graded(own.use),
  ...(own.projects && { projects: own.projects.map((each) => ({ ...each, use: graded({ ...own.use, ...each.use }) })) }),
}
`
}

export const playwrightDriver: Driver = {
  packageName: '@playwright/test',
  reporterScript: 'playwright-reporter.js',
  prepare: ({ cell, project, targets, reporter }) => ({
    files: { [GRADING_CONFIG]: gradingConfig(findConfig(project, 'playwright')) },
    arguments: [
      ...[cell.inside('node_modules', '@playwright', 'test', 'cli.js'), 'test', `--config=${GRADING_CONFIG}`],
      ...[`--reporter=${reporter}`, '--max-failures=1', '--retries=0', '--workers=1', '--update-snapshots=none'],
      '--pass-with-no-tests',
      ...targets.map(({ file, line }) => `${escapeRegExp(cell.inside('project', file))}$${line ? `:${line}` : ''}`),
    ],
  }),
}
