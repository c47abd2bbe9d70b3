import { z } from 'zod'

// A setting arrives as text from a variable or typed from an option, so each field takes both.
// Its description completes the sentence "it takes ..." in error messages.

export type Field<Output, Input = Output> = z.ZodType<Output, Input>

function fromText<Output, Input>(
  convert: (text: string) => unknown,
  schema: Field<Output, Input>,
): Field<Output, Input> {
  const field = z.preprocess((value) => (typeof value === 'string' ? convert(value.trim()) : value), schema)
  return field as unknown as Field<Output, Input>
}

function toNumber(text: string): number | string {
  return /^[+-]?(\d+|\d*\.\d+)$/.test(text) ? Number(text) : text
}

export function wholeNumber(min: number, max: number): Field<number> {
  return fromText(toNumber, z.int().min(min).max(max)).describe(`a whole number from ${min} to ${max}`)
}

const ONE_DAY_IN_SECONDS = 86_400

export function seconds(): Field<number> {
  return fromText(toNumber, z.number().positive().max(ONE_DAY_IN_SECONDS)).describe(
    `a number of seconds above 0, up to ${ONE_DAY_IN_SECONDS}`,
  )
}

const SECONDS_IN = { h: 3600, m: 60, s: 1 }
const DURATION_PART = /(\d+(?:\.\d+)?)\s*(h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)(?![a-z])\s*/g

/** In seconds. A bare number is refused, since it could mean seconds or minutes. */
export function duration(mostHours: number): Field<number, string> {
  const toSeconds = (text: string): number => {
    if (text.replace(DURATION_PART, '') !== '') return Number.NaN
    return [...text.matchAll(DURATION_PART)].reduce(
      (sum, [, amount, unit = '']) => sum + Number(amount) * SECONDS_IN[unit[0] as keyof typeof SECONDS_IN],
      0,
    )
  }
  return z
    .string()
    .trim()
    .toLowerCase()
    .transform(toSeconds)
    .pipe(
      z
        .number()
        .min(1)
        .max(mostHours * SECONDS_IN.h),
    )
    .describe(`a time with its unit, such as 30m, 90s or 1h 30m, up to ${mostHours}h`)
}

export function dollars(): Field<number> {
  return fromText((text) => toNumber(text.replace(/^\$/, '')), z.number().min(0)).describe('US dollars, such as 2.50')
}

export function fraction(): Field<number> {
  return fromText(toNumber, z.number().min(0).max(1)).describe('a number from 0 to 1, such as 0.8')
}

export function url(): Field<string> {
  return z
    .string()
    .trim()
    .pipe(z.url({ protocol: /^https?$/ }))
    .describe('an http or https URL')
}

export function limit(): Field<number | 'all'> {
  return fromText((text) => toNumber(text.toLowerCase()), z.union([z.int().min(1), z.literal('all')])).describe(
    'a whole number from 1, or "all"',
  )
}

export function oneOf<const Value extends string>(values: readonly [Value, ...Value[]]): Field<Value> {
  return fromText((text) => text.toLowerCase(), z.enum(values)).describe(`one of ${values.join(', ')}`)
}

/** Takes `costUsd` also as `cost_usd` or `COST-USD`. */
export function nameIn<Name extends string>(names: readonly Name[]): Field<Name> {
  const bare = (name: string): string => name.replace(/[-_]/g, '').toLowerCase()
  return fromText((text) => names.find((name) => bare(name) === bare(text)) ?? text, z.literal(names))
}

export function toggle(): Field<boolean> {
  return fromText((text) => z.stringbool().safeParse(text).data ?? text, z.boolean()).describe('1 or 0 (true or false)')
}

export function text(takes: string, pattern = /./): Field<string> {
  return z.string().trim().regex(pattern).describe(takes)
}

export function listOf<Item>(item: Field<Item>, takes: string, separator = /[\s,;]+/): Field<Item[]> {
  const split = (value: string): string[] => value.split(separator).filter((part) => part.trim() !== '')
  return fromText(split, z.array(item)).describe(`${takes}, separated by commas`)
}
