import { readFileSync } from 'node:fs'
import path from 'node:path'
import { globSync } from 'tinyglobby'
import type { Layout } from '../paths.js'
import { calledName, isCall, isFunction, namesAlong, nodesOrNone, stringValue } from '../syntax.js'
import { byNaturalOrder } from '../text.js'
import { type FixtureFolder, findFixtureFolder } from './fixture-folder.js'
import { pathValue } from './path-value.js'

export const EVAL_FILE_GLOB = 'evals/**/*.eval.ts'

export interface EvalFile {
  file: string
  evalIds: string[]
  /** What it gives to `evalsFrom()`. */
  folders: FixtureFolder[]
}

/**
 * Finds which evals each file registers without running it, so that a run can be planned, numbered and checked
 * before any worker starts. A file that computes its ids gets the fixtures that no other file names.
 */
export function findEvalFiles(layout: Layout, fixtureIds: string[]): EvalFile[] {
  const scanned = evalFilesIn(layout).map((file) => ({ file, ...scan(file, fixtureIds) }))
  const named = new Set(scanned.flatMap(({ evalIds }) => evalIds))
  const unnamed = fixtureIds.filter((id) => !named.has(id))
  return scanned.map(({ file, evalIds, computesIds }) => ({
    file,
    folders: foldersNamedBy(file, layout),
    evalIds: computesIds ? [...evalIds, ...unnamed.splice(0)] : evalIds,
  }))
}

/** The folders outside `fixtures/tasks` that hold evals or their templates. */
export function foreignFolders(layout: Layout): string[] {
  const folders = evalFilesIn(layout).flatMap((file) => foldersNamedBy(file, layout))
  return folders
    .flatMap((folder) => {
      if (folder.kind === 'areas') return [...folder.areas.values()].map((area) => path.dirname(area))
      return folder.kind === 'found' ? [folder.layout.tasks, folder.layout.templates] : []
    })
    .filter((dir) => dir !== layout.tasks && dir !== layout.templates)
}

function evalFilesIn({ root }: Layout): string[] {
  return globSync(EVAL_FILE_GLOB, { cwd: root, absolute: true, ignore: '**/node_modules/**' }).sort(byNaturalOrder)
}

function foldersNamedBy(file: string, layout: Layout): FixtureFolder[] {
  const source = readFileSync(file, 'utf8')
  if (!source.includes('evalsFrom')) return []
  // Vitest reports a syntax error better than we could, when it loads the file.
  const nodes = nodesOrNone(file, source)
  return nodes.flatMap(({ node }) =>
    isCall(node) && calledName(node) === 'evalsFrom'
      ? findFixtureFolder(pathValue(node.arguments[0], { file, nodes }), file, layout)
      : [],
  )
}

function scan(file: string, fixtureIds: string[]): { evalIds: string[]; computesIds: boolean } {
  const evalIds = new Set<string>()
  let computesIds = false
  for (const { node } of nodesOrNone(file, readFileSync(file, 'utf8'))) {
    if (!isCall(node)) continue
    const isEvalTest = node.callee.type === 'Identifier' && node.callee.name === 'evalTest'
    const id = stringValue(node.arguments[0])
    // An extended evalTest can have any name, so a fixture's id before a function counts as well.
    const namesFixture = id !== undefined && fixtureIds.includes(id) && isFunction(node.arguments[1])
    if (id !== undefined && (isEvalTest || namesFixture) && namesAlong(node.callee).at(-1) !== 'check') evalIds.add(id)
    else if (isEvalTest) computesIds = true
  }
  const idInName = path.basename(file, '.eval.ts')
  if (evalIds.size === 0 && fixtureIds.includes(idInName)) evalIds.add(idInName)
  return { evalIds: [...evalIds], computesIds }
}
