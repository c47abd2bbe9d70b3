import { existsSync } from 'node:fs'
import path from 'node:path'
import type { Repository } from '../../catalog/repository.js'
import { isRunnerConfig, isTestFile } from '../../grading/test-files.js'
import { readJsonFile } from '../../json-file.js'
import { isInside, PACKAGE_NAME } from '../../paths.js'
import { findPackage, manifestSchema, placePackages, runtimeDependencies } from '../../workspace/dependencies.js'
import { overlay, parentsOf, readTree, type Tree } from '../../workspace/tree.js'

type Packages = Pick<Repository, 'packages' | 'withheld' | 'linked'>

/** The folders whose `package.json` a package can rely on, its own first. */
export function foldersAround(packageDir: string): string[] {
  return [...new Set([packageDir, ...parentsOf(packageDir), '.'])]
}

/** Sorts what a package and the folders around it ask for, and have installed, by where it comes from. */
export function findPackages(root: string, packageDir: string, ownName: string | undefined): Packages {
  const from = path.join(root, packageDir)
  const declared = foldersAround(packageDir).flatMap((dir) => {
    const file = path.join(root, dir, 'package.json')
    if (!existsSync(file)) return []
    const { dependencies, devDependencies, optionalDependencies, peerDependencies } = readJsonFile(file, manifestSchema)
    return Object.keys({ ...dependencies, ...devDependencies, ...optionalDependencies, ...peerDependencies })
  })
  const names = [...new Set(declared)].filter((name) => name !== PACKAGE_NAME).sort()

  const linked: Record<string, string> = {}
  const queue = [...names, ...(ownName ? [ownName] : [])].map((name) => ({ name, dependent: from }))
  for (const { name, dependent } of queue) {
    const dir = findPackage(name, dependent)
    if (!dir || !isInside(dir, root) || name in linked) continue
    if (path.relative(root, dir).split(path.sep).includes('node_modules')) continue
    linked[name] = path.relative(root, dir) || '.'
    queue.push(...runtimeDependencies(dir).map((needed) => ({ name: needed, dependent: dir })))
  }

  const manifestOf = (dir: string): { name?: string; version: string } =>
    readJsonFile(path.join(dir, 'package.json'), manifestSchema)
  // Some tool may depend on a published build of this very package, or a benchmark on an alias of it.
  const withheld = [...placePackages([...names, ...Object.keys(linked)], from, Object.keys(linked))]
    .filter(([, dir]) => ownName !== undefined && manifestOf(dir).name === ownName)
    .map(([place]) => place.split('node_modules/').at(-1) ?? '')
  const versions = names.flatMap((name) => {
    const dir = name in linked ? undefined : findPackage(name, from)
    return dir ? [[name, manifestOf(dir).version] as const] : []
  })
  return { packages: Object.fromEntries(versions), withheld: [...new Set(withheld)], linked }
}

/**
 * Of a monorepo's other packages, one that this package uses comes without its tests, and any other with only the
 * configs that a shared one may point to.
 */
export function isNeededBy(packageDir: string, linked: Packages['linked'], files: string[]): (file: string) => boolean {
  const packageDirs = new Set(files.filter((file) => file.endsWith('/package.json')).map(path.posix.dirname))
  const [around, used] = [foldersAround(packageDir), Object.values(linked)]
  return (file) => {
    if (isInside(file, packageDir)) return true
    const owner = parentsOf(file).find((dir) => packageDirs.has(dir) && !around.includes(dir))
    if (owner === undefined || used.some((dir) => isInside(file, dir))) return !isTestFile(file)
    return isRunnerConfig(file) && path.posix.dirname(file) === owner
  }
}

/** A package is usually imported from its build, which git ignores. */
export async function buildsOfSiblings(root: string, packageDir: string, linked: Packages['linked']): Promise<Tree> {
  const siblings = Object.values(linked).filter((dir) => !isInside(packageDir, dir))
  const builds = siblings.map((dir) => {
    const { main, module, exports } = readJsonFile(path.join(root, dir, 'package.json'), manifestSchema.loose())
    const entries = JSON.stringify([main, module, exports]).matchAll(/[:,[]"(?:\.\/)?(\w[\w.-]*)/g)
    const tops = [...entries].map(([, name = '']) => path.posix.join(dir, name))
    return readTree(root, { only: (file) => tops.some((top) => isInside(top, file) || isInside(file, top)) })
  })
  return overlay(...(await Promise.all(builds)))
}
