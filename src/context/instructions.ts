import path from 'node:path'
import { isTestFile } from '../grading/test-files.js'
import { groupBy } from '../groups.js'
import { count, listSome, oneLine } from '../text.js'
import { filterTree, overlay, type Tree, textFile, textOf } from '../workspace/tree.js'
import { commandFor, scriptsIn } from './project.js'

export const AGENTS_FILE = 'AGENTS.md'

/** What agent CLIs load by themselves, in the order in which one stands in for another. */
const INSTRUCTION_FILES = [AGENTS_FILE, 'CLAUDE.md', 'GEMINI.md']
const MOST_LINES = 30

/** `name` is the file that this agent reads. */
export function withoutInstructions(tree: Tree, name: string): Tree {
  return filterTree(tree, (file) => ![name, ...INSTRUCTION_FILES].includes(path.posix.basename(file)))
}

/** CLAUDE.md is often a link to AGENTS.md. */
export function instructionsIn(tree: Tree, file: string): string | undefined {
  const entry = tree.get(file)
  return textOf(tree, entry?.type === 'link' ? path.posix.normalize(entry.target) : file)
}

/** The project's own instructions, or else generated ones, under the name that an agent reads. */
export function withInstructions(tree: Tree, name: string): Tree {
  const own = [name, ...INSTRUCTION_FILES].map((file) => instructionsIn(tree, file)).find((text) => text?.trim())
  if (own !== undefined && own === instructionsIn(tree, name)) return tree
  return overlay(tree, new Map([[name, textFile(own ?? generateInstructions(tree))]]))
}

function generateInstructions(tree: Tree): string {
  const files = [...tree.keys()]
  const commands = Object.entries(scriptsIn(textOf(tree, 'package.json'))).map(
    ([script, line]) => `\`${commandFor(script)}\` runs \`${oneLine(line, 200)}\``,
  )
  const folders = groupBy(files, (file) => (file.includes('/') ? `${file.split('/')[0]}/` : []))
  const layout = [...folders].map(([folder, own]) => {
    const tests = own.filter(isTestFile).length
    const examples = listSome(
      own.map((file) => file.slice(folder.length)),
      3,
    )
    return `\`${folder}\`: ${count(own.length, 'file')}${tests > 0 ? `, ${tests} with tests` : ''} (${examples})`
  })
  const documents = files
    .filter((file) => /\.md$/i.test(file))
    .map((file) => `\`${file}\`: ${oneLine(/^#+ (.+)/m.exec(textOf(tree, file) ?? '')?.[1] ?? 'untitled', 100)}`)

  const sections = Object.entries({ Commands: commands, Layout: layout, Documents: documents })
    .filter(([, lines]) => lines.length > 0)
    .map(
      ([title, lines]) =>
        `## ${title}\n\n${lines
          .slice(0, MOST_LINES)
          .map((line) => `- ${line}\n`)
          .join('')}`,
    )
  return ['# Working in this project\n', ...sections].join('\n')
}
