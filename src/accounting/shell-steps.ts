import path from 'node:path'
import { simpleCommands, WRAPPERS, withoutWrappers } from '../sandbox/shell-commands.js'

export type CommandCategory =
  'test' | 'browser' | 'dependency-install' | 'git-read' | 'search' | 'read' | 'write' | 'other'

/** One program that a shell command ran. */
export interface ShellStep {
  category: CommandCategory
  /** Its arguments and the files that it redirected to. */
  operands: string[]
  /** The package script that it runs. */
  script?: string
}

/** Matched against the program and its arguments, without a launcher such as npx. The first match wins. */
const CATEGORIES: [CommandCategory, RegExp][] = [
  ['other', / (--help|--version|--list)( |$)|^vitest list/],
  ['test', /^(npm|pnpm|yarn|bun) (-\S+ )*(run(-script)? (-\S+ )*)?(t|(test|e2e)(:\S*)?)( |$)/],
  ['test', /^(vitest|jest|mocha|pytest|wdio|playwright test|cypress run|maestro test|node (\S+ )*--test)( |$)/],
  ['dependency-install', /^((npm|pnpm|yarn|bun|pip3?|apt|apt-get|playwright) (install|i|ci|add)( |$)|(yarn)$)/],
  [
    'browser',
    /^(agent-browser|playwright-cli|playwright (open|codegen|screenshot|pdf)|(google-)?chrom(e|ium)\S*)( |$)/,
  ],
  ['git-read', /^git (-\S+ )*(status|diff|log|show|blame|ls-files|grep|rev-parse)( |$)/],
  ['search', /^(grep|rg|ag|find|fd|ls|tree)( |$)/],
  ['write', /^(tee|cp|mv|rm|touch|patch|apply_patch|git apply|(sed|perl) (\S+ )*(-\w*i\S*|--in-place))( |$)/],
  ['read', /^(cat|head|tail|sed|less|nl|wc|jq)( |$)/],
]

const LAUNCHER =
  /^(npx|pnpx|bunx|(npm|pnpm|yarn|bun) (exec|dlx|x)|(pnpm|yarn|bun)(?= (vitest|jest|playwright|wdio|cypress))|python3? -m) (-\S* )*/
const FOLDER_OPTION = /^(npm|pnpm|yarn|bun) (--prefix|--cwd|--dir|-C|--filter|-F|--workspace|-w|workspace) \S+/
// Without "run", pnpm and yarn also take their own commands and a package's programs, none of which has a colon.
const SCRIPT_RUN =
  /^(?:npm|pnpm|yarn|bun) (?:-\S+ )*(?:run(?:-script)? (?:-\S+ )*(\w[\w:-]*)|(test|\w[\w-]*:\S+))(?: |$)/
const PACKAGE_SCRIPT = /^node \S*node_modules\/(?:\.bin\/|@)?(vitest|jest|playwright|mocha|wdio)\S*/
const LEADING_WORDS = new Set([...WRAPPERS, 'if', 'elif', 'while', 'until', 'xvfb-run', 'cross-env', 'command'])
const HERE_DOCUMENT = /<<-?\s*(['"]?)(\w+)\1([^\n]*)\n(?:.*?\n)??\t*\2(?=\n|$)/gs
const QUOTED_OR_COMMENT = /'[^']*'|"(?:\\[\s\S]|[^"\\])*"|\\.|(?<=^|\s)#.*/g
const IN_SHELL = /^\s*\S*\b(ba|z)?sh\s+-\w*c\s/
const MOST_OPERANDS = 50

/** Reads commands as a shell would, so that `echo "npm test"` or `cat vitest.config.ts` is no test run. */
export function shellSteps(command: string, depth = 0): ShellStep[] {
  const wrapped = depth < 3 && IN_SHELL.test(command) ? innerScript(command) : undefined
  if (wrapped !== undefined) return shellSteps(wrapped, depth + 1)

  const script = command.replace(HERE_DOCUMENT, '$3')
  const code = script.replace(QUOTED_OR_COMMENT, (match) => (match.startsWith('#') ? '' : match))
  return simpleCommands(code, {}).flatMap(({ words, redirectedTo }) => {
    const [program, ...args] = withoutWrappers(words, LEADING_WORDS)
    const files = redirectedTo.filter((file) => !file.startsWith('/dev/'))
    if (program === undefined || program === 'cd') return []
    if (depth < 3 && IN_SHELL.test(`${program} ${args[0]} `)) return shellSteps(args[1] ?? '', depth + 1)
    const line = [path.basename(program), ...args]
      .join(' ')
      .replace(FOLDER_OPTION, '$1')
      .replace(LAUNCHER, '')
      .replace(PACKAGE_SCRIPT, '$1')
      .replace(/^(\S+?)@\S+/, '$1')
    const named = CATEGORIES.find(([, pattern]) => pattern.test(line))?.[0] ?? 'other'
    const writes = named === 'write' || files.length > 0
    const category = writes && (named === 'read' || named === 'other') ? 'write' : named
    const operands = files.length > 0 && named !== 'test' ? files : program === 'cp' ? args.slice(-1) : args
    const [, afterRun, bare] = (!/ --if-present( |$)|^bun test/.test(line) && SCRIPT_RUN.exec(line)) || []
    const shortened = operands.slice(0, MOST_OPERANDS).map((word) => word.slice(0, 300))
    return { category, operands: shortened, script: afterRun ?? bare }
  })
}

export function unwrapShell(command: string): string {
  return (IN_SHELL.test(command) && innerScript(command)) || command
}

/** Some CLIs report every command as `bash -lc '<command>'`. */
function innerScript(command: string): string | undefined {
  const [only, ...rest] = simpleCommands(command, {})
  return rest.length === 0 ? only?.words[2] : undefined
}
