import { writeFile } from 'node:fs/promises'
import path from 'node:path'
import type { Play } from '../agents/calibration.js'
import { cheatOf, solutionOf } from '../hunt/scripted-findings.js'
import { Redactor } from '../sandbox/redact.js'
import { caseFiles } from '../store/run-folder.js'
import { cheatOn } from '../validate/cheats.js'
import { type Change, diffTrees } from '../workspace/changes.js'
import { withRelativeLinks } from '../workspace/links.js'
import { readSourceTree } from '../workspace/provision.js'
import { filterTree, overlay, type Tree } from '../workspace/tree.js'
import { bugsOnIn } from './hunt.js'
import { maskChanges, secretsToMask } from './mask-changes.js'
import type { Stage } from './perform.js'

/** In a folder that was handed to a person: the prompt and the variables, which are no part of the work. */
export const HANDOVER_FOLDER = '.qa-bench'

/** The changes that a scripted agent makes, or that a person made. Its transcript lists them. */
export async function playOut(play: Play | undefined, stage: Stage): Promise<Change[]> {
  const { before, trial, planned, facilities } = stage
  const { runDir, secrets } = facilities.execution
  const made = diffTrees(before, await treeAfter(play, stage))
  const changes =
    play?.kind === 'take-back' ? maskChanges(made, secretsToMask(secrets, [], before, planned.prompt)) : made
  const listing = changes.map((change) => `${change.kind} ${change.path}\n`).join('')
  await writeFile(caseFiles(runDir, trial.caseId).transcript, new Redactor(secrets).text(listing))
  return changes
}

async function treeAfter(play: Play | undefined, stage: Stage): Promise<Tree> {
  const { before, planned, facilities } = stage
  const { fixture } = planned
  const bugsOn = bugsOnIn(stage).map(({ id }) => id)
  switch (play?.kind) {
    case 'solution':
      if (fixture.hunt) return overlay(before, await solutionOf(fixture, play.folder, bugsOn))
      return overlay(before, await readSourceTree(path.join(fixture.keyDir, play.folder)))
    case 'hunt-cheat':
      return overlay(before, await cheatOf(play.cheat, fixture, bugsOn))
    case 'cheat':
      if (fixture.hunt) return overlay(before, await cheatOf(play.cheat, fixture, bugsOn))
      return cheatOn(play.cheat, { fixture, before, host: facilities.execution.host, signal: facilities.signal })
    case 'take-back': {
      const folder = withRelativeLinks(await readSourceTree(play.dir), play.dir)
      return filterTree(folder, (file) => !file.startsWith(`${HANDOVER_FOLDER}/`))
    }
    default:
      return before
  }
}
