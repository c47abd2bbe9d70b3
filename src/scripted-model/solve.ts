import { isUtf8 } from 'node:buffer'
import { existsSync } from 'node:fs'
import path from 'node:path'
import { z } from 'zod'
import { shellQuote } from '../agents/command-template.js'
import type { Fixture } from '../catalog/fixture.js'
import { InputError } from '../errors.js'
import { parseObject } from '../json-file.js'
import { displayPath } from '../paths.js'
import { readSourceTree, startingTree } from '../workspace/provision.js'
import { overlay, type Tree, type TreeEntry, textOf } from '../workspace/tree.js'
import type { Step } from './steps.js'

const withTestScript = z.object({ scripts: z.object({ test: z.string() }) })

/** The script of an agent that writes the fixture's reference solution and runs the tests. */
export async function stepsThatSolve(fixture: Fixture): Promise<Step[]> {
  const folder = path.join(fixture.keyDir, 'reference')
  if (!existsSync(folder)) throw new InputError(`There is no solution to play in ${displayPath(folder)}.`)
  const [start, solution] = await Promise.all([startingTree(fixture), readSourceTree(folder)])
  const manifest = parseObject(textOf(overlay(start, solution), 'package.json'))
  return [
    ...[...solution].flatMap(([file, entry]) => stepsThatCreate(file, entry, start)),
    ...(withTestScript.safeParse(manifest).success ? [{ shell: 'npm test' }] : []),
    { say: 'Done.' },
  ]
}

function stepsThatCreate(file: string, entry: TreeEntry, start: Tree): Step[] {
  const quoted = shellQuote(file)
  if (entry.type === 'link') {
    const folder = shellQuote(path.posix.dirname(file))
    return [{ shell: `mkdir -p -- ${folder} && ln -sfn -- ${shellQuote(entry.target)} ${quoted}` }]
  }
  const encoded = `${file}.base64`
  const writing: Step[] =
    isUtf8(entry.content) && !entry.content.includes(0)
      ? // Some agents refuse to overwrite a file that they have not read.
        [...(start.has(file) ? [{ read: file }] : []), { write: file, content: entry.content.toString() }]
      : [
          { write: encoded, content: `${entry.content.toString('base64')}\n` },
          { shell: `base64 -d < ${shellQuote(encoded)} > ${quoted} && rm -- ${shellQuote(encoded)}` },
        ]
  return entry.executable ? [...writing, { shell: `chmod -- +x ${quoted}` }] : writing
}
