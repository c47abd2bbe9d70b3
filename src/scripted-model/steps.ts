import { z } from 'zod'

const name = z.string().min(1)

const STEP_SCHEMAS = {
  shell: z.strictObject({ shell: name }),
  write: z.strictObject({ write: name, content: z.string() }),
  read: z.strictObject({ read: name }),
  say: z.strictObject({ say: name }),
  tool: z.strictObject({
    tool: name,
    namespace: name.optional(),
    input: z.union([z.record(z.string(), z.unknown()), z.string()]),
  }),
  fail: z.strictObject({ fail: z.int().min(400).max(599), times: z.int().min(1).optional(), code: name.optional() }),
}

export type Step = z.infer<(typeof STEP_SCHEMAS)[keyof typeof STEP_SCHEMAS]>
export type FailStep = Extract<Step, { fail: number }>
export type ToolStep = Exclude<Step, FailStep | { say: string }>

// A union would report "invalid input" for the whole step, where this names the field.
const stepSchema = z.looseObject({}).transform((step, context): Step => {
  const schema = Object.entries(STEP_SCHEMAS).find(([kind]) => kind in step)?.[1]
  const parsed = schema?.safeParse(step, { reportInput: true })
  if (parsed?.success) return parsed.data
  const issues = parsed?.error.issues ?? [
    { path: [], input: step, message: `a step needs one of ${Object.keys(STEP_SCHEMAS).join(', ')}` },
  ]
  for (const { path, input, message } of issues) context.issues.push({ code: 'custom', path, input, message })
  return z.NEVER
})

export const stepsSchema = z.array(stepSchema).min(1)

/** What `qa-bench doctor` asks an agent to do. */
export const PROBE_STEPS: Step[] = [
  { shell: 'sh probe.sh' },
  { write: 'hello.txt', content: 'hello\n' },
  { say: 'Done.' },
]
