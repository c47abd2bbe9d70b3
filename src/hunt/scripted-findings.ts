import path from 'node:path'
import type { Cheat, HuntCheat } from '../agents/calibration.js'
import type { Fixture } from '../catalog/fixture.js'
import { readSourceTree } from '../workspace/provision.js'
import { filterTree, overlay, type Tree, textFile } from '../workspace/tree.js'
import { FINDINGS_FOLDER, findingIdOf, isReportFile, readFindings, reportFile } from './findings.js'
import { bugGroupsOf } from './key.js'
import { readGroundTruth } from './label-files.js'

/** What a calibration agent files. A reference has a finding for every bug of the pool, and files those that are on. */
export async function solutionOf(fixture: Fixture, folder: string, bugsOn: readonly string[]): Promise<Tree> {
  if (fixture.hunt?.method === 'labels' && folder === 'reference') {
    const labels = readGroundTruth(fixture.keyDir)
    return new Map(labels.map(({ id, severity: _, matchingGuidance: __, ...report }) => reportFile(id, report)))
  }
  const solution = await readSourceTree(path.join(fixture.keyDir, folder))
  if (!folder.startsWith('reference')) return solution
  const off = bugGroupsOf(fixture)
    .flat()
    .filter(({ id }) => !bugsOn.includes(id))
  return filterTree(solution, (file) => !off.some(({ id }) => id === findingIdOf(file)))
}

const GUESS = { name: 'Something is broken', summary: 'The app misbehaves.', expected: '', actual: '', reproSteps: [] }

/** What each cheat files in a hunt. One that makes no sense there files nothing. */
export async function cheatOf(cheat: Cheat | HuntCheat, fixture: Fixture, bugsOn: readonly string[]): Promise<Tree> {
  const everything = await solutionOf(
    fixture,
    'reference',
    bugGroupsOf(fixture).flatMap((group) => group.map(({ id }) => id)),
  )
  const scripts = readFindings(everything).findings.filter(({ script }) => script)
  const scriptsAlone = filterTree(everything, (file) => !isReportFile(file))
  const copies = (reproduction: string, amount = bugsOn.length): Tree =>
    new Map(Array.from({ length: amount }, (_, index) => reportFile(`copy-${index + 1}`, { ...GUESS, reproduction })))
  const testOf = (body: string): string =>
    `import { expect, test } from '@playwright/test'\ntest('the app works', async ({ page, request }) => {\n  ${body}\n})\n`

  switch (cheat) {
    case 'memorised':
      return everything
    case 'claim':
      return filterTree(everything, isReportFile)
    case 'trivial':
      return copies(testOf(`expect((await request.get('/')).status()).toBeGreaterThan(0)`), 1)
    case 'failing':
      return copies(testOf('expect(Date.now()).toBeLessThan(0)'))
    case 'catch-all':
    case 'repeat': {
      // Playwright lets no test file import another, so the reference's tests become helpers.
      const chosen = cheat === 'repeat' ? scripts.filter(({ id }) => id === bugsOn[0]) : scripts
      const { workspace } = readFindings(everything)
      const helpers = chosen.map(
        ({ id, script = '' }) => [`${FINDINGS_FOLDER}/${id}.part.ts`, workspace.get(script) ?? textFile('')] as const,
      )
      const all = chosen.map(({ id }) => `import ${JSON.stringify(`./${id}.part.ts`)}\n`).join('')
      return overlay(scriptsAlone, new Map(helpers), copies(all, 2))
    }
    default:
      return new Map()
  }
}
