import path from 'node:path'
import { compiledScript } from '../../paths.js'
import type { Adapter } from '../adapter.js'
import { NO_TOKENS } from './cli-usage.js'

const MAIN = compiledScript('hunt/crawler/main.mjs')

/** A floor for hunts. It has no model, so what it finds is what a model need not be paid for. */
export const crawler: Adapter = {
  family: 'crawler',
  binary: process.execPath,
  scripts: [MAIN, path.dirname(MAIN)],
  versionArguments: [MAIN, '--version'],
  hasOwnBrowser: true,
  reportsCost: true,
  launch: () => ({ arguments: [MAIN] }),
  createReader: () => ({
    read: () => [],
    readText() {},
    finish: () => ({ outcome: { kind: 'unknown' }, usage: { ...NO_TOKENS, costUsd: 0 } }),
  }),
}
