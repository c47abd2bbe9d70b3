import { existsSync, realpathSync, statSync } from 'node:fs'
import path from 'node:path'
import { globSync } from 'tinyglobby'
import { slugOf } from '../../catalog/hunt-terms.js'
import type { Repository } from '../../catalog/repository.js'
import { InputError } from '../../errors.js'
import { readJsonFile } from '../../json-file.js'
import { displayPath } from '../../paths.js'
import { manifestSchema } from '../../workspace/dependencies.js'
import { filterTree, overlay, parentsOf, readTree, TREE_LIMITS, type Tree } from '../../workspace/tree.js'
import { listFiles, topOfRepository } from './git.js'
import { buildsOfSiblings, findPackages, isNeededBy } from './packages.js'
import { NEVER_SOURCE, type StorageRules, storageRules } from './storage-rules.js'
import { findTestSetup, type Runner } from './test-setup.js'

/** A repository as generated evals see it. */
export interface Snapshot {
  /** Starts the ids of its evals, and names their suite. */
  name: string
  /** Its `path` is absolute. */
  repository: Repository
  tree: Tree
  hasHistory: boolean
  /** The files or globs that the test script gives its runner. */
  testPatterns: string[]
  rules: StorageRules
}

export interface OpenOptions {
  /** Absolute. Its evals and results are no part of the repository. */
  out: string
  runner?: Runner
  exclude: string[]
  secrets: string[]
}

export async function openRepository(given: string, options: OpenOptions): Promise<Snapshot> {
  if (!statSync(given, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(
      `${displayPath(given)} is not a folder. Give the path of a checkout with its packages installed.`,
    )
  }
  const dir = realpathSync(given)
  const manifestFile = path.join(dir, 'package.json')
  if (!existsSync(manifestFile)) {
    throw new InputError(
      `There is no package.json in ${displayPath(dir)}. Give the folder of a JavaScript or TypeScript package.`,
    )
  }
  const ownName = readJsonFile(manifestFile, manifestSchema).name
  const top = await topOfRepository(dir)
  const root = top ?? topOfWorkspaces(dir)
  const packageDir = path.relative(root, dir) || '.'
  const packages = findPackages(root, packageDir, ownName)
  const rules = storageRules({ ...options, root, packageDir })

  const listed = top ? await listFiles(root) : globSync('**', { cwd: root, dot: true, ignore: NEVER_SOURCE }).sort()
  const isNeeded = isNeededBy(packageDir, packages.linked, listed)
  const own = await readFiles(
    root,
    listed.filter((file) => isNeeded(file) && rules.keeps(file)),
  )
  const builds = await buildsOfSiblings(root, packageDir, packages.linked)
  const tree = overlay(rules.clean(own), rules.withoutSecrets(filterTree(builds, isNeeded)))
  const { setup, testPatterns } = findTestSetup(tree, root, packageDir, options.runner)
  return {
    name: slugOf((ownName ?? path.basename(dir)).replace(/[^\w-]+/g, '-')).slice(0, 40) || 'repository',
    repository: { path: root, package: packageDir, tests: setup, ...packages },
    hasHistory: top !== undefined,
    ...{ tree, testPatterns, rules },
  }
}

/** Without git, only its own files tell where a monorepo starts. */
function topOfWorkspaces(dir: string): string {
  for (let above = path.dirname(dir); above !== path.dirname(above); above = path.dirname(above)) {
    const manifest = path.join(above, 'package.json')
    if (existsSync(path.join(above, 'pnpm-workspace.yaml'))) return above
    if (existsSync(manifest) && 'workspaces' in readJsonFile(manifest, manifestSchema.loose())) return above
  }
  return dir
}

async function readFiles(root: string, files: string[]): Promise<Tree> {
  const bytes = files.reduce(
    (sum, file) => sum + (statSync(path.join(root, file), { throwIfNoEntry: false })?.size ?? 0),
    0,
  )
  if (files.length > TREE_LIMITS.files || bytes > TREE_LIMITS.bytes) {
    throw new InputError(
      `${displayPath(root)} has ${files.length} files of ${Math.ceil(bytes / 2 ** 20)} MiB, and a workspace takes ${TREE_LIMITS.files} files and ${TREE_LIMITS.bytes / 2 ** 20} MiB. Leave some out with --exclude <glob>.`,
    )
  }
  const wanted = new Set([...files, ...files.flatMap(parentsOf)])
  return readTree(root, { only: (file) => wanted.has(file) })
}
