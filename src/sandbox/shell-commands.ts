import path from 'node:path'
import { type ParseEntry, parse } from 'shell-quote'

/** A program that a shell line starts. */
export interface Invocation {
  program: string
  /** The script that it is told to run, when the program is an interpreter. */
  script?: string
  /** False after `;`, `||` or anything else that may be written to tolerate a missing program. */
  essential: boolean
}

/** The exit code of a shell that cannot find a program. */
export const COMMAND_NOT_FOUND = 127

export const WRAPPERS = new Set([
  'exec',
  'env',
  'nohup',
  'time',
  'nice',
  'setsid',
  'timeout',
  'then',
  'else',
  'do',
  '{',
  '!',
])
const PREPARING_BUILTINS = new Set(['cd', 'export', 'set', 'unset', 'umask', 'ulimit'])
const OTHER_BUILTINS = new Set(
  ': . [ [[ alias case command echo eval exit false for function if kill printf pwd read return shift source test trap true type until wait while'.split(
    ' ',
  ),
)
const INTERPRETER = /^(node|bun|deno|tsx|ts-node|python[\d.]*|ruby|perl|php|(ba|z|da)?sh)$/
const INLINE_CODE_FLAG = /^(-[a-z]*[cem]|-p|--eval|--print)$/

/** Reads a shell line well enough to check that its programs exist and to make them readable. It runs nothing. */
export function invocationsIn(line: string, variables: Record<string, string>): Invocation[] {
  const invocations: Invocation[] = []
  let essential = !line.includes('||')
  for (const { words, operator } of simpleCommands(line, variables)) {
    const [program, ...args] = withoutWrappers(words)
    if (program !== undefined && OTHER_BUILTINS.has(program)) {
      essential &&= operator === '|'
    } else if (program !== undefined && !PREPARING_BUILTINS.has(program)) {
      invocations.push({ program, script: scriptOf(program, args), essential: essential && !/[$`(]/.test(program) })
      essential &&= operator === '|' || operator === '&&'
    }
  }
  return invocations
}

export interface SimpleCommand {
  words: string[]
  redirectedTo: string[]
  /** What follows it. */
  operator?: string
}

/** From the program on, past assignments and words such as `env` or `timeout 30`. */
export function withoutWrappers(words: string[], wrappers: ReadonlySet<string> = WRAPPERS): string[] {
  const start = words.findIndex((word) => !wrappers.has(word) && !/^(\w+=|-|[\d.]+[smh]?$)/.test(word))
  return start === -1 ? [] : words.slice(start)
}

export function simpleCommands(line: string, variables: Record<string, string>): SimpleCommand[] {
  const commands: SimpleCommand[] = [{ words: [], redirectedTo: [] }]
  const tokens = tokensOf(line, variables)
  for (let token = tokens.shift(); token !== undefined; token = tokens.shift()) {
    const current = commands.at(-1)
    if (typeof token === 'string') current?.words.push(token)
    else if (!current || 'comment' in token) break
    else if (token.op === 'glob') current.words.push(token.pattern)
    else if (/^[<>]/.test(token.op)) {
      const target = tokens.shift()
      if (typeof target === 'string' && /^>>?$/.test(token.op)) current.redirectedTo.push(target)
    } else {
      current.operator = token.op
      commands.push({ words: [], redirectedTo: [] })
    }
  }
  return commands
}

const QUOTED_OR_LINE_END = /'[^']*'|"(?:[^"\\]|\\.)*"|\\.|\n/gs

/** To the parser a line end is mere white space. */
function separateLines(match: string): string {
  return match === '\n' ? ' ; ' : match === '\\\n' ? ' ' : match
}

/** The shell is the judge of syntax. What this parser cannot read is simply not checked. */
function tokensOf(line: string, variables: Record<string, string>): ParseEntry[] {
  try {
    return parse(line.replace(QUOTED_OR_LINE_END, separateLines), (name) => variables[name] ?? `$${name}`)
  } catch {
    return []
  }
}

function scriptOf(program: string, args: string[]): string | undefined {
  if (!INTERPRETER.test(path.basename(program))) return undefined
  const first = args.find((arg) => INLINE_CODE_FLAG.test(arg) || (!arg.startsWith('-') && /[./]/.test(arg)))
  return first?.startsWith('-') ? undefined : first
}
