import { stripVTControlCharacters } from 'node:util'
import type { AppBuild } from '../apps/app.js'
import { withApp } from '../apps/start.js'
import { testVariables } from '../grading/runners/run-tests.js'
import { Cell } from '../sandbox/cell.js'
import { withRoomIn } from '../sandbox/disk.js'
import type { Host } from '../sandbox/host.js'
import { launch, tailOf } from '../sandbox/launch.js'
import { COMMAND_NOT_FOUND } from '../sandbox/shell-commands.js'
import { type Tree, textOf, writeTree } from '../workspace/tree.js'
import type { VisibleTests } from './policy.js'
import { scriptsIn } from './project.js'

export interface VisibleTestSetting {
  host: Host
  signal: AbortSignal
  limitSeconds: number
  /** As the agent had it. */
  app?: AppBuild
  install?(cell: Cell): Promise<void>
}

const FEEDBACK_CHARACTERS = 6000

/** Runs the project's own test script on a copy of a tree, as its agent could have. */
export async function runVisibleTests(tree: Tree, setting: VisibleTestSetting): Promise<VisibleTests> {
  const { host, signal, app, limitSeconds } = setting
  const script = scriptsIn(textOf(tree, 'package.json')).test
  // "npm init" writes a script that only fails.
  if (!script || script.includes('no test specified'))
    return { outcome: 'unavailable', detail: 'there is no test script' }

  const cell = await Cell.create(host)
  const run = async (appUrl?: string): Promise<VisibleTests> => {
    const tests = await launch(cell, {
      command: ['/bin/sh', '-c', 'exec npm test --silent 2>&1'],
      variables: { ...testVariables(host, appUrl), CI: 'true' },
      readable: [],
      network: app ? 'host' : 'none',
      deadlineMs: limitSeconds * 1000,
      signal,
    })
    tests.report.resume()
    tests.stderr.resume()
    const [ending, tail] = await withRoomIn(host.scratchDir, () =>
      Promise.all([tests.ended, tailOf(tests.stdout, FEEDBACK_CHARACTERS)]),
    )
    signal.throwIfAborted()
    const detail = stripVTControlCharacters(tail).replaceAll(cell.inside('project'), '.').trim()
    if (ending.kind !== 'exited') return { outcome: 'failed', detail: `${detail}\nStopped after ${limitSeconds} s.` }
    if (ending.exitCode === 0) return { outcome: 'passed', detail: '' }
    return { outcome: ending.exitCode === COMMAND_NOT_FOUND ? 'unavailable' : 'failed', detail }
  }
  try {
    await writeTree(cell.outside('project'), tree)
    await setting.install?.(cell)
    return await (app ? withApp(host, app, signal, ({ url }) => run(url)) : run())
  } finally {
    await cell.remove()
  }
}
