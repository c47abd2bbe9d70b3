import { z } from 'zod'
import { shellSteps } from '../accounting/shell-steps.js'
import { parseObject } from '../json-file.js'
import { type Tree, textOf } from '../workspace/tree.js'

/** A workspace's files by path. One that is binary or very large has no text. */
export type Texts = ReadonlyMap<string, string>

const LARGEST_TEXT_BYTES = 200_000

const manifestSchema = z.object({ scripts: z.record(z.string(), z.string()).catch({}) })

export function textsOf(tree: Tree): Texts {
  const texts = [...tree].flatMap(([file, entry]) => {
    if (entry.type !== 'file') return []
    const isText = entry.content.length <= LARGEST_TEXT_BYTES && !entry.content.includes(0)
    return [[file, (isText && textOf(tree, file)) || ''] as const]
  })
  return new Map(texts)
}

export function scriptsIn(manifest: string | undefined): Record<string, string> {
  return manifestSchema.parse(parseObject(manifest?.trim() ?? '') ?? {}).scripts
}

/** The scripts of every package in these states of a workspace. */
export function scriptNamesIn(...states: Texts[]): Set<string> {
  const manifests = states.flatMap((texts) => [...texts].filter(([file]) => /(^|\/)package\.json$/.test(file)))
  return new Set(manifests.flatMap(([, text]) => Object.keys(scriptsIn(text))))
}

export function commandFor(script: string): string {
  return script === 'test' ? 'npm test' : `npm run ${script}`
}

/** The package scripts that a shell command runs. */
export function scriptsRunBy(command: string): string[] {
  return shellSteps(command).flatMap(({ script }) => script ?? [])
}
