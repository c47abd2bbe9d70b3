import { PACKAGE_NAME } from '../paths.js'

const WIDTH = 116

/** Our own code. Anything else that goes into an eval file is written as data. */
export class Code {
  constructor(readonly text: string) {}
}

export function literal(value: unknown, indent = ''): string {
  if (value instanceof Code) return value.text
  if (Array.isArray(value))
    return enclosed(
      '[',
      value.map((item) => literal(item, `${indent}  `)),
      ']',
      indent,
    )
  if (typeof value === 'string')
    return /['"]/.test(value) ? JSON.stringify(value) : `'${JSON.stringify(value).slice(1, -1)}'`
  if (typeof value !== 'object' || value === null) return String(value)
  const fields = Object.entries(value).filter(([, field]) => field !== undefined)
  return enclosed(
    '{ ',
    fields.map(([name, field]) => `${name}: ${literal(field, `${indent}  `)}`),
    ' }',
    indent,
  )
}

/** A check or a guard, as an argument of `grade()`. */
export function call(name: string, ...args: unknown[]): string {
  if (args.length === 1) return `${name}(${literal(args[0], '    ')})`
  return enclosed(
    `${name}(`,
    args.map((argument) => literal(argument, '      ')),
    ')',
    '    ',
  )
}

function enclosed(opening: string, parts: string[], closing: string, indent: string): string {
  const line = opening + parts.join(', ') + closing
  if (indent.length + line.length <= WIDTH && !line.includes('\n')) return line
  return `${opening.trim()}\n${parts.map((part) => `${indent}  ${part},\n`).join('')}${indent}${closing.trim()}`
}

export function evalFile(id: string, graders: string[]): string {
  const imports = ['evalTest', ...graders.flatMap((code) => /\w+/.exec(code) ?? [])].sort()
  return `import { ${imports.join(', ')} } from '${PACKAGE_NAME}'

evalTest(${literal(id)}, async ({ agent, grade }) => {
  await agent.run()
  await grade(
${graders.map((code) => `    ${code},\n`).join('')}  )
})
`
}
