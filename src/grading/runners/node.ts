import type { Driver } from './driver.js'

export const nodeDriver: Driver = {
  packageName: 'node:test',
  reporterScript: 'node-reporter.js',
  prepare: ({ cell, targets, reporter, setup }) => ({
    files: {},
    arguments: [
      ...(setup?.runnerArguments ?? []),
      ...['--test', `--test-reporter=${reporter}`, '--test-concurrency=1'],
      ...targets.map(({ file }) => cell.inside('project', file)),
    ],
  }),
}
