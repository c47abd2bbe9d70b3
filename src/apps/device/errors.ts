const STATUS_OF_CODE = {
  'invalid argument': 400,
  'invalid element state': 400,
  'invalid selector': 400,
  'invalid session id': 404,
  'no such alert': 404,
  'no such context': 404,
  'no such element': 404,
  'stale element reference': 404,
  'unknown command': 404,
  'unknown method': 405,
  'session not created': 500,
  'unknown error': 500,
  'unsupported operation': 500,
} as const

/** A refusal that real Appium would give too, so it is the test's fault. */
export class WebDriverError extends Error {
  readonly status: number

  constructor(
    readonly code: keyof typeof STATUS_OF_CODE,
    message: string,
  ) {
    super(message)
    this.status = STATUS_OF_CODE[code]
  }
}

/** Something that real Appium takes and the simulator lacks. The message names it. */
export class Gap extends Error {}

/** Starts the line on which the simulator tells the harness of a gap. Tests cannot write to that stream. */
export const GAP_PREFIX = 'simulator gap: '

export function invalidSelector(selector: string, problem: string): WebDriverError {
  return new WebDriverError('invalid selector', `Could not parse '${selector}': ${problem}`)
}
