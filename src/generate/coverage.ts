import { availableParallelism } from 'node:os'
import path from 'node:path'
import type * as t from '@babel/types'
import { allOf } from '../all-of.js'
import { isRunnerConfig, isTestSide } from '../grading/test-files.js'
import { isInside } from '../paths.js'
import { isScript, type Located } from '../syntax.js'
import { applyEdits, insertion, type TextEdit } from '../workspace/text-edits.js'
import { overlay, type Tree, textFile } from '../workspace/tree.js'
import { type SourceFile, sourceIn } from './code/source-file.js'
import { isGreen, split } from './survey.js'
import { NOTES_FILE, type Workbench } from './workbench.js'

/** A block of a source file, or the body of an arrow function, with the test files that run it. */
export interface Block {
  file: string
  start: number
  tests: string[]
}

/** Which test files run which code. Imports cannot tell, behind an index file or an alias. */
export class Coverage {
  private readonly byPlace: Map<string, Block>

  /** Only blocks that some test runs. */
  constructor(readonly blocks: Block[]) {
    this.byPlace = new Map(blocks.map((block) => [`${block.file}:${block.start}`, block]))
  }

  get modules(): string[] {
    return [...new Set(this.blocks.map(({ file }) => file))]
  }

  testsOfModule(module: string): string[] {
    return [...new Set(this.blocks.flatMap(({ file, tests }) => (file === module ? tests : [])))].sort()
  }

  testsReaching(file: string, { node, ancestors }: Located): string[] {
    const chain = [...ancestors, node]
    const block = chain.findLast((each, index) => isBlock(each, chain[index - 1]))
    return this.byPlace.get(`${file}:${block?.start}`)?.tests ?? []
  }
}

/** Larger files are generated, and not worth the parsing. */
const LARGEST_SOURCE_BYTES = 300_000

/** It is hoisted, works in ES modules and in CommonJS, and knows the running test file under each runner. */
const PROBE = `
function __reached(id) {
  try {
    const { process, __vitest_worker__: vitest, [Symbol.for('$$jest-matchers-object')]: jest } = globalThis
    const test = vitest ? vitest.filepath : jest ? jest.state.testPath : process.argv[1]
    if (__reached[id] === test) return
    __reached[id] = test
    process.getBuiltinModule('fs').appendFileSync(process.env.HOME + '/${NOTES_FILE}', id + ' ' + test + '\\n')
  } catch (error) {}
}
`

export function isSource(file: string, packageDir: string, tests: string[]): boolean {
  const isOther = isTestSide(path.posix.relative(packageDir, file)) || isRunnerConfig(file) || tests.includes(file)
  return isScript(file) && isInside(file, packageDir) && !isOther
}

export async function measureCoverage(bench: Workbench, tree: Tree, tests: string[]): Promise<Coverage> {
  const blocks: Block[] = []
  const probed = [...tree].flatMap(([file, entry]) => {
    if (!isSource(file, bench.repository.package, tests) || entry.type !== 'file') return []
    if (entry.content.length > LARGEST_SOURCE_BYTES) return []
    const text = withProbes(sourceIn(tree, file), (start) => blocks.push({ file, start, tests: [] }) - 1)
    return [[file, { ...textFile(text), executable: entry.executable }] as const]
  })
  const project = overlay(tree, new Map(probed))
  const longestFirst = tests.toSorted((a, b) => b.length - a.length)

  // A test that turns a function into text may fail on the probes. What it reached until then still counts.
  async function trace(files: string[]): Promise<void> {
    if (files.length === 0) return
    const { outcome, notes } = await bench.runNoting(project, files)
    const seen = new Set(outcome.kind === 'failed' ? [outcome.failure.file] : [])
    for (const [, id, absolute = ''] of notes.matchAll(/^(\d+) (.*)$/gm)) {
      const test = files.length === 1 ? files[0] : longestFirst.find((file) => absolute.endsWith(`/project/${file}`))
      // A child process does not know which test started it, so each file runs alone.
      if (test === undefined) return void (await allOf(files.map((file) => trace([file]))))
      const block = blocks[Number(id)]
      if (block && !block.tests.includes(test)) block.tests.push(test)
      seen.add(test)
    }
    const rest = files.filter((file) => !seen.has(file))
    if (!isGreen(outcome) && rest.length < files.length) await trace(rest)
  }
  await allOf(split(tests, availableParallelism()).map(trace))
  for (const block of blocks) block.tests.sort()
  return new Coverage(blocks.filter((block) => block.tests.length > 0))
}

function isBlock(node: t.Node, parent: t.Node | undefined): boolean {
  return node.type === 'BlockStatement' || (parent?.type === 'ArrowFunctionExpression' && parent.body === node)
}

/** `register` is told where a block starts, and gives its id. */
export function withProbes({ text, nodes }: SourceFile, register: (start: number) => number): string {
  const edits = nodes.flatMap(({ node, ancestors }): TextEdit[] => {
    if (!isBlock(node, ancestors.at(-1))) return []
    const probe = `__reached(${register(node.start ?? 0)})`
    if (node.type !== 'BlockStatement') return [insertion(node.start, `(${probe}, `), insertion(node.end, ')')]
    return [insertion(node.directives.at(-1)?.end ?? (node.start ?? 0) + 1, `;${probe};`)]
  })
  if (edits.length === 0) return text
  return applyEdits(text, [insertion(/^#!.*\n/.exec(text)?.[0].length, '// @ts-nocheck\n'), ...edits]) + PROBE
}
