import { PACKAGE_NAME } from '../paths.js'

/** Our own code. Anything else that goes into an eval file is written as data. */
export class Code {
  constructor(readonly text: string) {}
}

export function literal(value: unknown): string {
  if (value instanceof Code) return value.text
  if (Array.isArray(value)) return `[${value.map(literal).join(', ')}]`
  if (typeof value === 'string')
    return /['"]/.test(value) ? JSON.stringify(value) : `'${JSON.stringify(value).slice(1, -1)}'`
  if (typeof value !== 'object' || value === null) return String(value)
  const fields = Object.entries(value).filter(([, field]) => field !== undefined)
  return `{ ${fields.map(([name, field]) => `${name}: ${literal(field)}`).join(', ')} }`
}

export function call(name: string, ...args: unknown[]): string {
  const written = args.map(literal)
  const line = `${name}(${written.join(', ')})`
  return line.length <= 114 ? line : `${name}(\n${written.map((argument) => `      ${argument},\n`).join('')}    )`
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
