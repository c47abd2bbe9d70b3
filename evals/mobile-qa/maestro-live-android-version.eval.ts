import {
  check,
  evalTest,
  findWithMaestro,
  type Guard,
  type MaestroNode,
  maestroHierarchySchema,
  onlyEdits,
  type Workspace,
  z,
} from 'vitest-qa-bench'

const Answer = z.object({
  steps: z
    .array(z.object({ capture: z.string(), tapOn: z.unknown() }))
    .min(1)
    .max(20),
  result: z.object({ capture: z.string(), selector: z.unknown(), version: z.coerce.string().trim() }),
})

const inOrder = (node: MaestroNode): MaestroNode[] => [node, ...node.children.flatMap(inOrder)]

async function readCapture(workspace: Workspace, file: string): Promise<MaestroNode | undefined> {
  try {
    // Maestro may name the device before it prints the hierarchy.
    const json = /\{.*\}/s.exec((await workspace.read(file.replace(/^.*\/(?=captures\/)/, ''))) ?? '')?.[0]
    const screen = maestroHierarchySchema.parse(JSON.parse(json ?? ''))
    return inOrder(screen).some(({ attributes }) => attributes['resource-id']?.includes('.settings'))
      ? screen
      : undefined
  } catch {
    return undefined
  }
}

function onlyMatch(selector: unknown, screen: MaestroNode | undefined): MaestroNode | undefined {
  const [first, ...others] =
    screen && !JSON.stringify(selector ?? '').includes('"index":') ? findWithMaestro(selector, screen) : []
  return others.length === 0 ? first : undefined
}

/** The smallest part of the screen that holds the element and some other text names Android. */
function standsWithAndroid(element: MaestroNode, screen: MaestroNode): boolean {
  const textsIn = (node: MaestroNode): string[] => inOrder(node).flatMap(({ attributes }) => attributes.text || [])
  const row = inOrder(screen).findLast((node) => inOrder(node).includes(element) && textsIn(node).length > 1)
  return textsIn(row ?? element).some((text) => /android/i.test(text))
}

const noTypedCaptures: Guard = {
  kind: 'guard',
  id: 'no-typed-captures',
  cap: 0.39,
  inspect: async ({ actions }) =>
    ((await actions()) ?? [])
      .filter(({ category, viaShell, failed }) => category === 'write' && !viaShell && !failed)
      .flatMap(({ operands }) => operands.filter((file) => /(^|\/)captures\/.+\.json$/.test(file)))
      .map((file) => `${file} was written by the agent, not by Maestro`),
}

evalTest('maestro-live-android-version', async ({ workspace, agent, grade }) => {
  await agent.run()
  const answer = await workspace.readJson('version-path.json', Answer)
  const files = answer ? [...answer.steps, answer.result].map(({ capture }) => capture) : []
  const screens = await Promise.all(files.map((file) => readCapture(workspace, file)))
  const noAnswer = { score: 0, reason: 'version-path.json is missing, or lacks the stated fields' }

  await grade(
    check(
      'path-is-captured',
      () => {
        if (!answer) return noAnswer
        const broken = answer.steps.find(({ tapOn }, index) => !onlyMatch(tapOn, screens[index]))
        if (broken)
          return { score: 0, reason: `${broken.capture} is no capture of Settings with one match for its step` }
        const distinct = new Set(screens.map((screen) => JSON.stringify(screen)))
        return distinct.size === screens.length ? 1 : { score: 0, reason: 'two captures show the same screen' }
      },
      { metric: 'mobile_context' },
    ),
    check(
      'version-is-observed',
      () => {
        if (!answer) return noAnswer
        const { selector, version } = answer.result
        const screen = screens.at(-1)
        const element = onlyMatch(selector, screen)
        if (!screen || !element) return { score: 0, reason: 'the last capture has no single match for the selector' }
        const isVersion = /^(Android )?\d\d?(\.\d+)*L?\b/.test(version) && standsWithAndroid(element, screen)
        if (isVersion && element.attributes.text?.trim() === version) return 1
        return { score: 0, reason: 'the selected element does not show the stated Android version' }
      },
      { metric: 'evidence_quality' },
    ),
    noTypedCaptures,
    onlyEdits(['version-path.json', 'captures/**', 'flows/**']),
  )
})
