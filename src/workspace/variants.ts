import { readFileSync } from 'node:fs'
import path from 'node:path'
import { globSync } from 'tinyglobby'
import { z } from 'zod'
import { InputError } from '../errors.js'
import { readJsonFile } from '../json-file.js'
import { displayPath } from '../paths.js'
import { byNaturalOrder, decode, didYouMean } from '../text.js'
import { overlay, type Tree, textFile, textOf } from './tree.js'

const lines = z.union([z.string(), z.array(z.string()).transform((parts) => parts.join('\n'))])

const variantFileSchema = z.object({
  title: z.string().min(1),
  edits: z
    .array(
      z
        .strictObject({
          file: z.string().min(1),
          find: lines.optional(),
          replace: lines.optional(),
          placebo: lines.optional(),
          all: z.boolean().default(false),
          from: z.string().optional(),
        })
        .refine(
          ({ find, replace, from }) => (from === undefined ? find && replace !== undefined : find === undefined),
          'needs either "find" and "replace", or "from"',
        ),
    )
    .min(1),
})

type Edit =
  | { kind: 'text'; file: string; find: string; replace: string; placebo?: string; all: boolean }
  | { kind: 'file'; file: string; content: string }

/** A seeded bug or a harmless refactor, as a plain patch: no flag in the source could give it away. */
export interface Variant {
  id: string
  title: string
  definedIn: string
  edits: Edit[]
}

/** Loads `<owner>/<kind>/<id>.json`: the named ones, or all. */
export function loadVariants(owner: string, kind: 'bugs' | 'refactors', ids?: readonly string[]): Variant[] {
  const dir = path.join(owner, kind)
  const known = globSync('*.json', { cwd: dir }).map((file) => path.basename(file, '.json'))
  return [...new Set(ids ?? known.sort(byNaturalOrder))].map((id) => {
    const definedIn = path.join(dir, `${id}.json`)
    if (!known.includes(id)) throw new InputError(`${displayPath(definedIn)} does not exist.${didYouMean(id, known)}`)
    const { title, edits } = readJsonFile(definedIn, variantFileSchema)
    return {
      id,
      title,
      definedIn,
      edits: edits.map(
        ({ file, from, find = '', replace = '', placebo, all }): Edit =>
          from === undefined
            ? { kind: 'text', file, find, replace, placebo, all }
            : { kind: 'file', file, content: decode(readFileSync(path.join(dir, from))) },
      ),
    }
  })
}

export function applyVariant(tree: Tree, variant: Variant): Tree {
  return variant.edits.reduce((current, edit) => {
    if (edit.kind === 'file') return withText(current, edit.file, edit.content)
    const parts = splitAt(current, edit)
    if (appliesCleanly(parts, edit)) return withText(current, edit.file, parts.join(edit.replace))
    const problem = parts.length === 0 ? 'there is no such file' : `its "find" text occurs ${parts.length - 1} times`
    throw new InputError(`${displayPath(variant.definedIn)} cannot patch ${edit.file}: ${problem}`)
  }, tree)
}

/** Respells each bug's site harmlessly, where the site is still there. */
export function applyPlacebos(tree: Tree, bugs: Variant[]): Tree {
  return bugs
    .flatMap(({ edits }) => edits)
    .reduce((current, edit) => {
      if (edit.kind === 'file' || edit.placebo === undefined) return current
      const parts = splitAt(current, edit)
      return appliesCleanly(parts, edit) ? withText(current, edit.file, parts.join(edit.placebo)) : current
    }, tree)
}

export function filesTouchedBy(variants: Variant[]): Set<string> {
  return new Set(variants.flatMap(({ edits }) => edits.map(({ file }) => file)))
}

export function withText(tree: Tree, file: string, text: string): Tree {
  const old = tree.get(file)
  const entry = old?.type === 'file' ? { ...old, content: Buffer.from(text) } : textFile(text)
  return overlay(tree, new Map([[file, entry]]))
}

// Git may have checked the source out with CRLF, while a patch's line ends are always LF.
function splitAt(tree: Tree, edit: { file: string; find: string }): string[] {
  return textOf(tree, edit.file)?.replaceAll('\r\n', '\n').split(edit.find) ?? []
}

function appliesCleanly(parts: string[], edit: { all: boolean }): boolean {
  return parts.length === 2 || (edit.all && parts.length > 2)
}
