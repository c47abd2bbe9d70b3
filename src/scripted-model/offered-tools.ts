import { requiredFieldsOf } from './json-schema.js'
import type { Call, Tool } from './protocols/protocol.js'

/** A kind of tool, known by its name and by the names of the arguments that it takes. */
interface Role<Field extends string> {
  name: RegExp
  fields: Record<Field, RegExp>
}

const PATH = /^(file_?path|absolute_path|target_file|file_?name|file|path)$/i

export const SHELL = {
  name: /bash|shell|terminal|command|(^|_)(exec|execute|run)$/i,
  fields: { command: /^(command|cmd|command_?line|script)$/i },
}
export const READ = { name: /(^|_)(read|view)(_?(text_?)?file)?$/i, fields: { path: PATH } }
export const WRITE = {
  name: /(^|_)(write|create|save)(_?(to_?|text_?)?file)?$/i,
  fields: { path: PATH, content: /^(contents?|text|file_?text|data)$/i },
}
export const PATCH = { name: /^apply_patch$/, fields: { patch: /^(patch_?text|patch|input)$/i } }

/** A call of the first offered tool that fits the role. Its other required arguments get placeholders. */
export function callAs<Field extends string>(
  role: Role<Field>,
  values: Record<Field, string>,
  tools: Tool[],
): (Call & { input: Record<string, unknown> }) | undefined {
  const fields = Object.keys(role.fields) as Field[]
  for (const { name, namespace, parameters } of tools) {
    if (!parameters || !role.name.test(name)) continue
    const given = fields.flatMap((field) => {
      const found = Object.entries(parameters.properties ?? {}).find(([key]) => role.fields[field].test(key))
      if (!found) return []
      const isArgumentVector = field === 'command' && found[1].type === 'array'
      return [[found[0], isArgumentVector ? ['sh', '-c', values[field]] : values[field]]]
    })
    if (given.length === fields.length) {
      return { name, namespace, input: { ...requiredFieldsOf(parameters), ...Object.fromEntries(given) } }
    }
  }
  return undefined
}

export function callNamed(name: string, input: Call['input'], tools: Tool[]): Call {
  return { name, namespace: tools.find((tool) => tool.name === name)?.namespace, input }
}

export function offersTextTool(name: string, tools: Tool[]): boolean {
  return tools.some((tool) => tool.name === name && !tool.parameters)
}
