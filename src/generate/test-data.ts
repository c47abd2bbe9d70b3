import path from 'node:path'
import { isTestSide } from '../grading/test-files.js'
import { isScript } from '../syntax.js'
import { type Tree, textOf } from '../workspace/tree.js'

/** Folders of these names may hold source too, so a script in one is not taken for data. */
const DATA_FOLDER = /(^|\/)(__fixtures__|fixtures?|test-?data|spec)\//

function isData(file: string): boolean {
  return isTestSide(file) || /(^|\/)__fixtures__\//.test(file) || (DATA_FOLDER.test(file) && !isScript(file))
}

export function snapshotsOf(tree: Tree, test: string): string[] {
  const name = path.posix.basename(test)
  const beside = [`__snapshots__/${name}.snap`, `${name}.snap`, `${name}.snapshot`]
  return beside.map((file) => path.posix.join(path.posix.dirname(test), file)).filter((file) => tree.has(file))
}

/** The snapshots, tables and helpers that only `tests` use. Left behind, they would spell out those tests' cases. */
export function dataOf(tree: Tree, tests: string[], allTests: string[]): string[] {
  const data = [...tree.keys()].filter((file) => isData(file) && !allTests.includes(file))
  const reachedFrom = (start: string[]): Set<string> => {
    const reached = new Set(start)
    for (const user of reached) for (const file of namedBy(tree, user, data)) reached.add(file)
    return reached
  }
  const others = [...tree.keys()].filter((file) => !tests.includes(file) && !data.includes(file))
  const shared = reachedFrom(others)
  const own = [...reachedFrom(tests)].filter((file) => !tests.includes(file) && !shared.has(file))
  return [...new Set([...tests.flatMap((test) => snapshotsOf(tree, test)), ...own])]
}

/** A string in a script or a manifest may name a file, with or without its ending, or a folder of files. */
function namedBy(tree: Tree, user: string, files: string[]): string[] {
  if (!isScript(user) && !user.endsWith('package.json')) return []
  const joined = (textOf(tree, user) ?? '').replace(/\b(join|resolve)\([^()]*\)/g, (call) =>
    call.replace(/['"`]\s*,\s*['"`]/g, '/'),
  )
  const strings = [...joined.matchAll(/['"`](?:<rootDir>\/|\$\{\w+\}\/)?([\w.@/-]{3,200})/g)]
  const folders = [path.posix.dirname(user), path.posix.join(user, '../..'), '.']
  const paths = new Set(
    strings.flatMap(([, text = '']) => folders.map((dir) => withoutEnding(path.posix.join(dir, text)))),
  )
  const isOwnFolder = (dir: string): boolean =>
    user.startsWith(`${dir}/`) || !(isTestSide(dir) || DATA_FOLDER.test(`${dir}/`))
  return files.filter((file) => {
    const dir = path.posix.dirname(file)
    return paths.has(withoutEnding(file)) || (paths.has(dir) && !isOwnFolder(dir))
  })
}

function withoutEnding(file: string): string {
  return file.replace(/\.[cm]?[jt]sx?$|\.json$|\/$/, '')
}
