import { toJson } from '../../store/run-folder.js'
import { oneLine } from '../../text.js'
import { type TreeEntry, textFile } from '../../workspace/tree.js'
import type { Mutant } from './mutants.js'
import { lineOf } from './source-file.js'

/** A mutant as a plain patch, which takes in whole lines around it until its text occurs only once. */
export function bugFile({ source: { file, text }, node, original, replacement, owner }: Mutant): [string, TreeEntry] {
  const [before, after] = [text.slice(0, node.start ?? 0).split('\n'), text.slice(node.end ?? 0).split('\n')]
  let lines = 1
  const around = (middle: string): string => before.slice(-lines).join('\n') + middle + after.slice(0, lines).join('\n')
  while (text.indexOf(around(original)) !== text.lastIndexOf(around(original))) lines++
  const [find, replace, placebo] = [original, replacement, ` /* as it was */ ${original}`].map((middle) =>
    around(middle).split('\n'),
  )
  const title = `${owner.name}, line ${lineOf(node)}: ${oneLine(original, 60)} becomes ${oneLine(replacement, 60)}`
  return [`line-${lineOf(node)}.json`, textFile(toJson({ title, edits: [{ file, find, replace, placebo }] }))]
}
