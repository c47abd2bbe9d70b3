export const PLACEHOLDERS = [
  ...['prompt', 'prompt_file', 'task', 'cwd', 'repo', 'runDir', 'logs_file', 'agent', 'model', 'model_arg'],
  ...['mode', 'difficulty', 'max_iterations', 'seed', 'effort', 'binary', 'base_url', 'project_id'],
] as const

export type Placeholder = (typeof PLACEHOLDERS)[number]

/** A placeholder stands for one word, or for any number of them. */
export type PlaceholderValues = Record<Placeholder, string | string[]>

/** Linux takes at most 128 KiB in one argument, and the whole command is one argument of the shell. */
export const MAX_COMMAND_BYTES = 128 * 1024 - 1

const TOKEN = new RegExp(String.raw`\{(${PLACEHOLDERS.join('|')})\}|\$\(|\$\{|[^]`, 'g')

/**
 * Fills a shell template so that each value stays text. People also write `"{prompt}"` or `'{prompt}'`,
 * so this follows the template's own quoting and steps out of it around each value.
 */
export function fillTemplate(template: string, values: PlaceholderValues): string {
  const open: string[] = []
  let escaped = false
  return template.replace(TOKEN, (token, name: Placeholder | undefined) => {
    const context = open.at(-1)
    if (escaped) {
      escaped = false
      return token
    }
    if (name) {
      const words = [values[name]].flat()
      const isQuoted = context === '"' || context === "'"
      return isQuoted ? context + shellQuote(words.join(' ')) + context : words.map(shellQuote).join(' ')
    }
    if (token === context || (token === ')' && context === '(')) open.pop()
    else if (context === "'") return token
    else if (token === '\\') escaped = true
    else if (token === '$(' || (token === '(' && context !== '"')) open.push('(')
    else if (token === '"' || (token === "'" && context !== '"')) open.push(token)
    return token
  })
}

/** Names in braces that are nearly a placeholder. Others belong to awk, JSON or a script. */
export function misspeltPlaceholders(template: string): { written: string; meant: Placeholder }[] {
  const skeleton = (name: string): string => name.toLowerCase().replace(/[_-]|s(?=_|$)/g, '')
  return [...template.matchAll(/(?<!\$)\{([\w-]+)\}/g)].flatMap(([, written = '']) => {
    const meant = PLACEHOLDERS.find((known) => skeleton(known) === skeleton(written))
    return meant && meant !== written ? [{ written, meant }] : []
  })
}

export function shellQuote(word: string): string {
  // A NUL cannot be part of any command line.
  return `'${word.replaceAll('\0', '').replaceAll("'", String.raw`'\''`)}'`
}

/** As a person would type it: quoted only where it must be. */
export function asWord(word: string): string {
  return /^[\w./=:,@-]+$/.test(word) ? word : shellQuote(word)
}
