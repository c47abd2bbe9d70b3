import type { Driver } from './driver.js'

const ENTRY = 'wdio-entry.js'
const CONFIGS = ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs'].map((end) => `wdio.conf.${end}`)

export const wdioDriver: Driver = {
  packageName: '@wdio/cli',
  reporterScript: 'wdio-reporter.js',
  otherScripts: [ENTRY],
  prepare: ({ cell, project, targets, reporter }) => ({
    files: {},
    arguments: [
      cell.inside('task', ENTRY),
      cell.inside('project', CONFIGS.find((file) => project.has(file)) ?? 'wdio.conf.js'),
      reporter,
      // Specs share a device, so their order must be the same in every run.
      ...targets.map(({ file }) => cell.inside('project', file)).sort(),
    ],
  }),
}
