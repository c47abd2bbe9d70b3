import path from 'node:path'
import picomatch from 'picomatch'
import { isRunnerConfig, isTestSide } from '../../grading/test-files.js'
import type { ContextPack } from '../../store/context-schema.js'
import { oneLine } from '../../text.js'
import { commandFor, scriptNamesIn, scriptsIn, scriptsRunBy } from '../project.js'
import type { ContextRequest } from '../provider.js'
import { isDocument } from './code-map.js'
import { pathsIn } from './words.js'

const MOST_COMMANDS = 12
const PRODUCT_FOLDER = /(^|\/)(src|lib|app)\//
/** Inline code, and the lines of fenced blocks that start with a package manager. */
const COMMAND_IN_DOCUMENT = /(?<=`)(?:npm|pnpm|yarn|bun) [^`\n]+(?=`)|(?<=^\s*(?:\$ )?)(?:npm|pnpm|yarn|bun) run .+/gm

/** New files that the task names, and the folders in which work of its kind is done. */
export function editBoundaryOf({ task, mode, files }: ContextRequest, selected: string[]): string[] {
  const paths = [...files.keys()]
  const exists = (name: string): boolean => paths.some((file) => `/${file}/`.includes(`/${name.replace(/\/$/, '')}/`))
  const created = pathsIn(task).filter((name) => !exists(name) && /\.\w+$/.test(name) && !name.startsWith('/'))
  const named = created.map((name) => (name.includes('*') && !name.includes('/') ? `**/${name}` : name))
  if (mode === 'hunt') return []
  if (mode === 'plan' || mode === 'report') return named

  const worked = selected.filter((file) => !isDocument(file) && !isRunnerConfig(file))
  const editable = [
    ...paths.filter(isTestSide),
    ...worked.filter((file) => mode === 'fix' || !PRODUCT_FOLDER.test(file)),
  ]
  const areas = [...new Set(editable.map(areaOf))]
  const widest = areas.filter((area) => !areas.some((other) => other !== area && picomatch.isMatch(area, other)))
  return [...new Set([...named, ...widest, '**/*.{test,spec}.*'])]
}

/** A file's folder of sources or tests, or else its top folder, or itself. */
function areaOf(file: string): string {
  const folder = /^(.*?\b(?:tests?|e2e|__tests__|src|lib)|[^/]+)\//.exec(file)?.[1]
  const isBesideSource = isTestSide(file) && PRODUCT_FOLDER.test(`${folder}/`)
  return folder === undefined || isBesideSource ? file : path.posix.join(folder, '**')
}

/** The project's scripts, and those that the selected documents suggest in vain. */
export function commandsOf({ files }: ContextRequest, selected: string[]): Pick<ContextPack, 'commands' | 'problems'> {
  const known = scriptNamesIn(files)
  const problems = selected.filter(isDocument).flatMap((file) => {
    const suggested = new Set(files.get(file)?.match(COMMAND_IN_DOCUMENT))
    return [...suggested]
      .filter((command) => scriptsRunBy(command).some((script) => !known.has(script)))
      .map((command) => ({
        cause: 'missing-command' as const,
        detail: `${file} suggests "${oneLine(command, 100)}", and there is no such script`,
      }))
  })
  const commands = Object.keys(scriptsIn(files.get('package.json'))).map(commandFor)
  return { commands: commands.slice(0, MOST_COMMANDS), problems }
}
