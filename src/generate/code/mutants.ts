import type * as t from '@babel/types'
import { z } from 'zod'
import { InputError } from '../../errors.js'
import { packageRoot } from '../../paths.js'
import { isCall, isFunction, isLoop, type Located, namesAlong } from '../../syntax.js'
import { findPackage, installCommand } from '../../workspace/dependencies.js'
import { functionAround, type NamedFunction, type SourceFile } from './source-file.js'

const INSTRUMENTER = '@stryker-mutator/instrumenter'

/** Another text for one node of a function. */
export interface Mutant extends Located {
  source: SourceFile
  mutator: string
  original: string
  replacement: string
  owner: NamedFunction
}

const position = z.object({ line: z.int(), column: z.int() })
const mutantSchema = z.object({
  mutatorName: z.string(),
  replacement: z.string(),
  location: z.object({ start: position, end: position }),
})

export function assertHasInstrumenter(): void {
  if (findPackage(INSTRUMENTER, packageRoot)) return
  throw new InputError(`Generating evals needs Stryker's instrumenter. Run: ${installCommand([`${INSTRUMENTER}@9`])}`)
}

/** Stryker's mutants of a file, without those that sound tests may miss. */
export async function mutantsOf(source: SourceFile): Promise<Mutant[]> {
  const rangeOf = (...numbers: (number | undefined)[]): string => numbers.join()
  const byRange = new Map(
    source.nodes.map((located) => {
      const { start, end } = located.node.loc ?? {}
      return [rangeOf(start?.line, start?.column, end?.line, end?.column), located]
    }),
  )
  return (await instrument(source)).flatMap(({ mutatorName: mutator, replacement, location: { start, end } }) => {
    // Stryker counts lines from 0.
    const located = byRange.get(rangeOf(start.line + 1, start.column, end.line + 1, end.column))
    const owner = located && functionAround(located)
    if (!located || !owner || isWording(located) || mayNeverEnd(located, mutator)) return []
    const original = source.text.slice(located.node.start ?? 0, located.node.end ?? 0)
    return { ...located, source, mutator, original, replacement, owner }
  })
}

export function textWith({ source, node, replacement }: Mutant): string {
  return source.text.slice(0, node.start ?? 0) + replacement + source.text.slice(node.end ?? 0)
}

async function instrument({ file, text }: SourceFile): Promise<z.infer<typeof mutantSchema>[]> {
  const { Instrumenter } = await import('@stryker-mutator/instrumenter')
  const silent = new Proxy({}, { get: () => () => false })
  // Stryker's parser for JavaScript would load the Babel config of the current folder, and that for TypeScript does not.
  const name = /\.[cm]?ts$/.test(file) ? 'module.ts' : 'module.tsx'
  const options = { plugins: null, excludedMutations: [], ignorers: [] }
  const { mutants } = await new Instrumenter(silent as never)
    .instrument([{ name, content: text, mutate: true }], options)
    .catch(() => ({ mutants: [] }))
  // The author's own "Stryker disable" comments hold.
  return z.array(mutantSchema).parse(mutants.filter(({ status }) => status !== 'Ignored'))
}

/** A good test pins neither the words of an error nor what is logged. */
function isWording({ node, ancestors }: Located): boolean {
  const isMessage = (outer: t.Node): boolean => {
    if (outer.type === 'ThrowStatement') return true
    if (outer.type === 'VariableDeclarator') return /(message|msg)$/i.test(namesAlong(outer.id)[0] ?? '')
    if (outer.type === 'AssignmentExpression') return /(message|msg)$/i.test(namesAlong(outer.left).at(-1) ?? '')
    if (!isCall(outer) && outer.type !== 'NewExpression') return false
    const names = namesAlong(outer.callee)
    const isText = /^(String|Template)Literal$/.test(node.type)
    if (isText && /^(assert|invariant)/.test(names[0] ?? '')) return true
    return (
      /^(console|log|logger|debug)$/.test(names[0] ?? '') ||
      /(Error|Exception|^error|^warn|[wW]arning)$/.test(names.at(-1) ?? '')
    )
  }
  return ancestors.slice(ancestors.findLastIndex(isFunction)).some(isMessage)
}

/** A hang catches nothing, and one that the original tests avoid could strike an agent's. */
function mayNeverEnd({ node, ancestors }: Located, mutator: string): boolean {
  const chain = [...ancestors, node]
  return ancestors.some((outer, index) => {
    if (!isLoop(outer) || /^For(In|Of)/.test(outer.type)) return false
    const isCounted = outer.type === 'ForStatement' && !!outer.update
    return chain[index + 1] !== outer.body || (!isCounted && /Block|Update|Assignment|Conditional/.test(mutator))
  })
}
