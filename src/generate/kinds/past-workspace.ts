import { isRunnerConfig, isTestSide } from '../../grading/test-files.js'
import { isInside } from '../../paths.js'
import { filterTree, overlay, type Tree, textOf } from '../../workspace/tree.js'
import { copiesOf } from '../code/copies.js'
import { plainText } from '../code/source-file.js'
import { type Commit, ignoredAt, treeAt } from '../repository/git.js'
import { usesNodeTest } from '../repository/test-setup.js'
import type { Material } from './lead.js'

/** A file that git has since been told to ignore may well have been committed by mistake. */
export async function storedAt(sha: string, paths: string[], { repository, rules, tree }: Material): Promise<Tree> {
  const ignored = new Set(await ignoredAt(repository.path, sha))
  const then = rules.clean(await treeAt(repository.path, sha, paths))
  return filterTree(then, (file) => tree.has(file) || !ignored.has(file))
}

/** The package as the commit left it, and the rest of a monorepo as it is today. */
export async function workspaceAt({ sha }: Commit, material: Material): Promise<Tree> {
  const { repository, tree, flaky } = material
  const then = await storedAt(sha, [repository.package], material)
  const stable = filterTree(then, (file) => !flaky.some((test) => test.file === file))
  // Git may have checked today's files out with other line ends, and only a real difference is worth storing.
  const isSame = (file: string): boolean =>
    textOf(tree, file) !== undefined &&
    plainText(tree, file) === plainText(stable, file) &&
    !plainText(tree, file).includes('\uFFFD')
  return overlay(
    stable,
    filterTree(tree, (file) => !isInside(file, repository.package) || (stable.has(file) && isSame(file))),
  )
}

/** A build from before the fix shows what the fix was. */
export function withoutCopies(tree: Tree, sources: string[], { coverage, tests }: Material): Tree {
  const needed = new Set([...sources, ...coverage.modules, ...tests])
  const others = [...tree.keys()].filter((file) => !needed.has(file) && !isTestSide(file))
  const copies = new Set(sources.flatMap((file) => copiesOf(tree, file, others)))
  return filterTree(tree, (file) => !copies.has(file))
}

export function usesSameRunner(tree: Tree, tests: string[], { repository }: Material): boolean {
  const { runner } = repository.tests
  if (runner === 'node') return tests.every((test) => usesNodeTest(tree, test))
  return [...tree.keys()].some((file) => file.endsWith('package.json') && textOf(tree, file)?.includes(runner))
}

/** Today's packages may refuse the configs of that time, and then get today's. */
export async function madeGreen(then: Tree, tests: string[], { bench, tree }: Material): Promise<Tree | undefined> {
  const isNewerConfig = (file: string): boolean =>
    isRunnerConfig(file) &&
    !file.endsWith('package.json') &&
    then.has(file) &&
    plainText(then, file) !== plainText(tree, file)
  const configs = filterTree(tree, isNewerConfig)
  for (const candidate of configs.size > 0 ? [then, overlay(then, configs)] : [then]) {
    if ((await bench.runBuggy(candidate, tests)).kind === 'passed') return candidate
  }
  return undefined
}
