import type { Driver } from './driver.js'

export const jestDriver: Driver = {
  packageName: 'jest',
  reporterScript: 'jest-reporter.cjs',
  prepare: ({ cell, targets, reporter, setup, cacheDir }) => ({
    files: {},
    arguments: [
      cell.inside('node_modules', 'jest', 'bin', 'jest.js'),
      ...(setup?.config ? [`--config=${setup.config}`] : []),
      ...(setup?.runnerArguments ?? []),
      ...(cacheDir ? [`--cacheDirectory=${cacheDir}`] : []),
      ...[`--reporters=${reporter}`, '--ci', '--runInBand', '--coverage=false', '--watchman=false', '--forceExit'],
      ...['--passWithNoTests', '--runTestsByPath', ...targets.map(({ file }) => cell.inside('project', file))],
    ],
  }),
}
