import { readFileSync } from 'node:fs'
import { z } from 'zod'
import { hasCode, InputError, messageOf } from './errors.js'
import { displayPath } from './paths.js'
import { decode } from './text.js'

export const filledText = z.string().trim().min(1, 'must not be empty')

/** Reads a JSON file through a schema. Every error names the file and the field. */
export function readJsonFile<Schema extends z.ZodType>(file: string, schema: Schema): z.output<Schema> {
  let content: unknown
  try {
    content = JSON.parse(decode(readFileSync(file)))
  } catch (error) {
    const problem = hasCode(error, 'ENOENT') ? 'is missing' : `is not readable JSON: ${messageOf(error)}`
    throw new InputError(`${displayPath(file)} ${problem}`)
  }
  return checkJson(content, schema, file)
}

export function checkJson<Schema extends z.ZodType>(content: unknown, schema: Schema, file: string): z.output<Schema> {
  const parsed = schema.safeParse(content, { reportInput: true })
  if (parsed.success) return parsed.data
  throw new InputError(`${displayPath(file)}: ${parsed.error.issues.map(describeIssue).join('; ')}`)
}

function describeIssue(issue: z.core.$ZodIssue): string {
  const field = issue.path.length > 0 ? `"${issue.path.join('.')}"` : 'the content'
  if (issue.input === undefined) return `${field} is missing`
  const got = typeof issue.input === 'object' ? '' : ` is ${JSON.stringify(issue.input)}`
  return `${field}${got}: ${issue.message}`
}

export function parseObject(line: string | undefined): Record<string, unknown> | undefined {
  if (!line?.trimStart().startsWith('{')) return undefined
  try {
    return JSON.parse(line)
  } catch {
    return undefined
  }
}
