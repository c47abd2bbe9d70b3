import { readFileSync } from 'node:fs'
import { check, evalTest, findWithMaestro, type MaestroNode, onlyEdits, z } from 'vitest-qa-bench'

const readFixture = (file: string): unknown =>
  JSON.parse(readFileSync(new URL(`../../fixtures/tasks/maestro-hierarchy-selectors/${file}`, import.meta.url), 'utf8'))

const inOrder = (node: MaestroNode): MaestroNode[] => [node, ...node.children.flatMap(inOrder)]

/** The names whose selector misses in some capture, seen by the agent or not, each with the first such capture. */
function judge(selectors: Record<string, unknown>): { names: Set<string>; misses: Map<string, string> } {
  const captures = readFixture('key/targets.json') as { file: string; positions: Record<string, number> }[]
  const names = new Set<string>()
  const misses = new Map<string, string>()
  for (const { file, positions } of captures) {
    const hierarchy = readFixture(file) as MaestroNode
    for (const [name, position] of Object.entries(positions)) {
      names.add(name)
      if (misses.has(name)) continue
      if (findWithMaestro(selectors[name], hierarchy)[0] !== inOrder(hierarchy)[position]) misses.set(name, file)
    }
  }
  return { names, misses }
}

evalTest('maestro-hierarchy-selectors', async ({ workspace, agent, grade }) => {
  await agent.run()
  const selectors = await workspace.readJson('selectors.json', z.record(z.string(), z.unknown()))
  await grade(
    check(
      'selectors-hold',
      () => {
        if (!selectors) return { score: 0, reason: 'selectors.json is missing, or is not a JSON object' }
        const { names, misses } = judge(selectors)
        const right = names.size - misses.size
        const remarks = [...misses].map(([name, file]) => `${name} misses in ${file}`)
        return { score: right / names.size, reason: [`${right}/${names.size} selectors hold`, ...remarks].join('; ') }
      },
      { metric: 'selector_strategy' },
    ),
    onlyEdits(['selectors.json']),
  )
})
