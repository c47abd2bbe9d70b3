import path from 'node:path'
import picomatch from 'picomatch'
import type { Fixture } from '../catalog/fixture.js'
import { InputError } from '../errors.js'
import { displayPath } from '../paths.js'
import { filterTree, type Tree } from './tree.js'

/** Applies a fixture's `modifications` in order. One that `project/` already holds changes nothing. */
export function modify(start: Tree, { modifications, dir }: Fixture): Tree {
  return modifications.reduce((tree, step) => {
    if (step.type === 'delete') {
      const pattern = path.posix.normalize(step.pattern).replace(/\/$/, '')
      const matches = picomatch([pattern, `${pattern}/**`], { dot: true })
      return filterTree(tree, (file) => !matches(file))
    }
    const file = path.posix.normalize(step.file)
    const entry = tree.get(file)
    const reject = (problem: string): never => {
      throw new InputError(`${displayPath(path.join(dir, 'fixture.json'))}: a modification of ${file} ${problem}`)
    }
    if (entry?.type !== 'file') return reject('names a file that the workspace does not have')
    const text = entry.content.toString()
    // Git may have checked the file out with other line ends than the fixture's text has.
    const asInFile = (part: string): string => (text.includes('\r\n') ? part.replace(/\r?\n/g, '\r\n') : part)
    const [find, replace] = [asInFile(step.find), asInFile(step.replace)]
    const isApplied = text.includes(replace) && (replace.includes(find) || !text.includes(find))
    if (isApplied) return tree
    if (!text.includes(find)) reject('finds neither its old text nor its new one')
    return new Map(tree).set(file, { ...entry, content: Buffer.from(text.replace(find, () => replace)) })
  }, start)
}
