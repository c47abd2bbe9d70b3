import path from 'node:path'
import type { AppBuild } from '../apps/app.js'
import type { Fixture } from '../catalog/fixture.js'
import { HUNT_KEY_FILE } from '../catalog/hunt-terms.js'
import { InputError } from '../errors.js'
import { displayPath } from '../paths.js'
import { applyVariant } from '../workspace/variants.js'
import { bugGroupsOf, labelsOf } from './key.js'

/** Finds what is wrong with a hunt's key before an agent is paid to explore. */
export function checkHunt(fixture: Fixture, app: AppBuild | undefined): void {
  labelsOf(fixture, [])
  if (fixture.hunt?.method !== 'replay' || !app) return
  if (!app.start || app.dir || app.seed || app.exclusive) {
    throw new InputError(
      `${displayPath(path.join(fixture.keyDir, HUNT_KEY_FILE))} seeds bugs, which needs an app that runs from its source/ on any port: one with "start", and without "dir", "seed" or a whole URL in "health".`,
    )
  }
  // Any two bugs of different groups can be drawn together.
  const groups = bugGroupsOf(fixture)
  for (const [index, group] of groups.entries()) {
    for (const patched of group.map((bug) => applyVariant(app.source, bug))) {
      for (const other of groups.slice(index + 1).flat()) applyVariant(patched, other)
    }
  }
}
