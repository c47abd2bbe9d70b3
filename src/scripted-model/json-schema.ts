import { z } from 'zod'

/** As much of a JSON Schema as it takes to fill in a tool's arguments. */
export interface JsonSchema {
  type?: string
  enum?: unknown[]
  required?: string[]
  properties?: Record<string, JsonSchema>
}

export const jsonSchema: z.ZodType<JsonSchema> = z.object({
  // Gemini writes types in capitals.
  type: z.string().toLowerCase().optional().catch(undefined),
  enum: z.array(z.unknown()).optional().catch(undefined),
  required: z.array(z.string()).optional().catch(undefined),
  properties: z.lazy(() => z.record(z.string(), jsonSchema.catch({}))).optional(),
})

const PLACEHOLDERS: Record<string, unknown> = { boolean: false, integer: 60, number: 60, array: [] }

export function exampleOf(schema: JsonSchema): unknown {
  if (schema.enum) return schema.enum[0]
  return schema.type === 'object' ? requiredFieldsOf(schema) : (PLACEHOLDERS[schema.type ?? ''] ?? 'scripted')
}

export function requiredFieldsOf({ required = [], properties = {} }: JsonSchema): Record<string, unknown> {
  return Object.fromEntries(required.map((name) => [name, exampleOf(properties[name] ?? {})]))
}
