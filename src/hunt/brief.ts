import type { HuntTerms } from '../catalog/hunt-terms.js'
import { count } from '../text.js'
import { MOST_FINDINGS } from './findings.js'

// The brief is hashed with these in it: the address differs between trials, and the limit is a term of its own.
const URL_MARK = '{app url}'
const TIME_MARK = '{time limit}'

export const WARNING_SECONDS = 60
export const WARNING = 'Less than a minute is left. Save any finding that is not saved yet, and finish.'

const SCORING = {
  replay: `Give each finding a reproduction: one Playwright test that asserts the correct behaviour, and so fails now. It is run alone, on a fresh copy of the app whose address is its baseURL, and must pass once that one bug is fixed. Run it before you file it.
A bug earns 1 (cosmetic), 3 (functional) or 5 (a broken page or a raw error), and one finding earns at most one bug. A false finding or a repeat costs 1.`,
  labels: `Describe each finding so that somebody else can reproduce it.
A bug earns 1 (cosmetic), 3 (functional) or 5 (a broken page or a raw error), and one finding earns at most one bug. A false finding or a repeat costs 1.`,
}

/** The same for every agent, whatever its tools. */
export function briefOf(scope: string, hunt: HuntTerms): string {
  const { area, entryPoints, accounts, authentication, testResponsiveness, method } = hunt
  const list = (items: string[]): string => items.map((item) => `\n- ${item}`).join('')
  const logins = accounts.map(
    ({ username, password, role }) => `${username}, password ${password}${role ? ` (${role})` : ''}`,
  )
  const script = method === 'replay' ? ', with its reproduction beside it as findings/<id>.spec.ts' : ''
  const parts = [
    `Find bugs in the web app at ${URL_MARK} (also in the variable BASE_URL). It is yours alone, and its data is disposable.`,
    `Area: ${area}\n${scope}`,
    `Start from:${list(entryPoints.map(({ path, directions }) => (directions ? `${path}: ${directions}` : path)))}`,
    [authentication, logins.length > 0 && `Accounts:${list(logins)}`].filter(Boolean).join('\n'),
    testResponsiveness && 'Also try window widths near 1440, 768 and 390 pixels.',
    `Rules:${list([
      'Work as a user does, in a browser. Use the browser tools of an MCP server if you have them, or else the agent-browser command if it is on your PATH ("agent-browser skills get core" explains it). Playwright is installed too, and its browser is in CHROMIUM_PATH.',
      "Stay on this app and in this area. Do not look for the app's source or for known bugs.",
      `Report only what you saw, each bug once, and at most ${MOST_FINDINGS}. Nobody can answer questions.`,
      `Save each finding at once, with the tool submit_bug. Without that tool, write findings/<id>.json, holding { "name", "summary", "expected", "actual", "reproSteps": [] }${script}. Your closing message is not graded.`,
    ])}`,
    SCORING[method],
    TIME_MARK,
  ]
  return `${parts.filter(Boolean).join('\n\n')}\n`
}

export function fillBrief(brief: string, url: string, limitSeconds: number | undefined): string {
  const time =
    limitSeconds === undefined
      ? 'Finish when you have covered the area.'
      : `You have ${inWords(limitSeconds)}. Then you are stopped, and what you saved is graded.`
  return brief.replace(URL_MARK, () => url).replace(TIME_MARK, time)
}

export function appUrlIn(brief: string): string | undefined {
  return /Find bugs in the web app at (https?:\/\/[\w.:-]+)/.exec(brief)?.[1]
}

export function inWords(seconds: number): string {
  const [minutes, rest] = [Math.floor(Math.round(seconds) / 60), Math.round(seconds) % 60]
  return [minutes > 0 && count(minutes, 'minute'), (rest > 0 || minutes === 0) && count(rest, 'second')]
    .filter(Boolean)
    .join(' ')
}
