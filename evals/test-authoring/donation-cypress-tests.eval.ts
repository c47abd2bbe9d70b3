import { type CallChain, check, evalTest, onlyEdits, outlineTests, standardGuards } from 'vitest-qa-bench'

const SPEC = 'cypress/e2e/donate.cy.js'
const CAMPAIGNS = { method: 'GET', path: '/api/campaigns?status=open' }
const DONATIONS = { method: 'POST', path: '/api/donations' }
const HOOKS = ['donation-form', 'campaign', 'amount', 'give', 'problem', 'thanks']
const PLAYWRIGHT = /^(goto|locator|fill|selectOption|waitFor\w*|getBy[A-Z]\w*|to[A-Z]\w*)$/

type Request = typeof CAMPAIGNS
/** One call of a test. They are in the order in which Cypress would queue them. */
type Step = { name: string; args: unknown[]; isAssertion: boolean; startsChain: boolean }
/** Whether a test has each thing that it needs. */
type Needs = Record<string, boolean>

function stepsOf(chains: CallChain[]): Step[] {
  return chains.flatMap(({ links }) => {
    const isChai = /^(expect|assert)$/.test(links[0]?.name ?? '')
    const isNegated = links.some(({ name }) => name === 'not')
    return links.flatMap(({ name, args }, index) => {
      const asserts = isChai ? !isNegated : /^(should|and|contains)$/.test(name) && !/^not\./.test(String(args?.[0]))
      return args ? { name, args, isAssertion: asserts, startsChain: index === 1 && links[0]?.name === 'cy' } : []
    })
  })
}

function valuesIn(data: unknown): unknown[] {
  const isNested = typeof data === 'object' && data !== null && !(data instanceof RegExp)
  return isNested ? Object.values(data).flatMap(valuesIn) : [data]
}

/** As in Cypress, a string is a glob for the whole address, its path or its last segment, with the query. */
function matchesUrl(pattern: unknown, path: string): boolean {
  const candidates = [`http://localhost:4173${path}`, path, path.replace(/.*\//, '')]
  if (pattern instanceof RegExp) return candidates.some((url) => url.search(pattern) !== -1)
  // Left out, computed, or a glob of a richer kind: it gets the benefit of the doubt.
  if (typeof pattern !== 'string' || /[{([]/.test(pattern)) return true
  const glob = pattern.replace(/\*\*\/?|\W/g, (part) =>
    part.startsWith('**') ? '.*' : ({ '*': '[^/]*', '?': '.' }[part] ?? `\\${part}`),
  )
  return candidates.some((url) => new RegExp(`^/?${glob.replace(/(\.\*)+/g, '.*')}$`).test(url))
}

function intercepts({ name, args: [first, second] }: Step, { method, path }: Request): boolean {
  if (name !== 'intercept') return false
  const isMatcher = typeof first === 'object' && !(first instanceof RegExp)
  const hasMethod = /^(get|post|put|patch|delete)$/i.test(String(first))
  const matcher = isMatcher ? Object(first) : hasMethod ? { method: first, url: second } : { url: first }
  return (
    [method, '*'].includes(String(matcher.method ?? method).toUpperCase()) &&
    matchesUrl(matcher.url, path) &&
    matchesUrl(matcher.path, path) &&
    matchesUrl(matcher.pathname, path.replace(/\?.*/, ''))
  )
}

/** The request is stubbed before the step that sends it, with `answer` in the stub, and awaited after it. */
function exchange(steps: Step[], request: Request, sentAt: number, answer: unknown): Needs {
  const stubs = steps.slice(0, Math.max(sentAt, 0)).flatMap((step, index) => {
    if (!intercepts(step, request)) return []
    const end = steps.findIndex((later, at) => at > index && later.startsChain)
    return [steps.slice(index, end === -1 ? undefined : end)]
  })
  const aliases = stubs.flat().flatMap(({ name, args }) => (name === 'as' ? `@${args[0]}` : []))
  const answers = stubs.map((stub) => stub.flatMap(({ args }) => valuesIn(args)))
  // An answer that is built by code cannot be read, and is taken on trust unless it names another status.
  const hasAnswer = (values: unknown[]): boolean =>
    values.includes(answer) ||
    (values.includes(undefined) && (typeof answer === 'string' || !values.some(Number.isInteger)))
  const waits = steps.slice(sentAt).flatMap(({ name, args }) => (name === 'wait' ? valuesIn(args) : []))
  return {
    [`a stub of ${request.path} with ${answer}, in time`]: answers.some(hasAnswer),
    [`a wait for ${request.path}`]: waits.some((alias) => aliases.includes(String(alias).replace(/\.\w+$/, ''))),
  }
}

function asserted(steps: Step[]): unknown[] {
  return steps.flatMap(({ isAssertion, args }) => (isAssertion ? valuesIn(args) : []))
}

/** `core` is the part of the text that tells it from the page's other messages. */
function shows(steps: Step[], from: number, text: string, core: string): Needs {
  const isText = (value: unknown): boolean =>
    value instanceof RegExp
      ? text.search(value) !== -1 && 'Something went wrong.'.search(value) === -1
      : text.includes(String(value)) && String(value).includes(core)
  return { [`an assertion on "${text}"`]: asserted(steps.slice(from)).some(isText) }
}

/** The field starts at 10, and `type()` appends. */
function enters(steps: Step[], amount: number): Needs {
  let value = '10'
  for (const { name, args } of steps) {
    const keys = String(args[0] ?? amount).replace(/\{enter\}/gi, '')
    if (name === 'clear') value = ''
    if (name === 'invoke' && keys === 'val' && args.length > 1) value = String(args[1])
    if (name === 'type') value = (value + keys).replace(/.*(\{(selectall|backspace|del)\})/i, '')
  }
  return { [`${amount} in the amount field`]: Number(value) === amount }
}

const loadedAt = (steps: Step[]): number => steps.findLastIndex(({ name }) => name === 'visit' || name === 'reload')
const submittedAt = (steps: Step[]): number =>
  steps.findLastIndex(({ name, args }) => name === 'click' || name === 'submit' || /\{enter\}/i.test(String(args[0])))

function opens(steps: Step[], answer: unknown): Needs {
  return {
    'a visit to /donate.html': steps.some(
      ({ name, args }) => name === 'visit' && valuesIn(args).some((url) => /donate/.test(String(url))),
    ),
    ...exchange(steps, CAMPAIGNS, loadedAt(steps), answer),
  }
}

const CASES: Record<string, (steps: Step[]) => Needs> = {
  D1: (steps) => ({
    ...opens(steps, 'wetlands'),
    'a choice of campaign': steps.some(({ name }) => name === 'select'),
    ...enters(steps, 25.5),
    ...exchange(steps, DONATIONS, submittedAt(steps), 'R-1042'),
    'an assertion on the request': ['wetlands', 2550].every((value) => asserted(steps).includes(value)),
    ...shows(steps, submittedAt(steps), 'Thank you! Your receipt is R-1042.', 'R-1042'),
  }),
  D2: (steps) => ({
    ...opens(steps, 'wetlands'),
    ...exchange(steps, DONATIONS, submittedAt(steps), 402),
    ...shows(steps, submittedAt(steps), 'Your card was declined.', 'declined'),
  }),
  D3: (steps) => ({
    ...opens(steps, 'wetlands'),
    ...enters(steps, 4.99),
    'a submit': submittedAt(steps) !== -1,
    ...shows(steps, submittedAt(steps), 'The smallest donation is 5 euros.', 'smallest donation'),
  }),
  D4: (steps) => ({
    ...opens(steps, 500),
    ...shows(steps, loadedAt(steps), 'Campaigns could not be loaded.', 'could not be loaded'),
  }),
}

/** Holds for every case. Code that is not Cypress would not run, so it earns nothing. */
function conventions(chains: CallChain[], steps: Step[]): Needs {
  const foreign = chains.filter(({ links }) => /^(cy|expect)$/.test(links[0]?.name ?? ''))
  const selectors = steps.flatMap(({ name, args }) =>
    /^(get|find)$/.test(name) && !String(args[0]).startsWith('@') ? String(args[0]) : [],
  )
  const hooks = [
    ...steps.flatMap(({ name, args }) => (name === 'getBy' && typeof args[0] === 'string' ? args[0] : [])),
    ...selectors.flatMap((selector) => /data-cy=["']?([\w-]+)/.exec(selector)?.[1] ?? []),
  ]
  return {
    'commands that are not awaited': !chains.some(({ isAwaited }) => isAwaited),
    'Cypress commands and Chai matchers only': !foreign.some(({ links }) =>
      links.some(({ name, args }) => args && PLAYWRIGHT.test(name)),
    ),
    'commands that are not kept in variables': !chains.some(
      ({ links: [root, next] }) => !root?.args && next?.name === 'should' && next.args,
    ),
    'no wait for a time': !steps.some(({ name, args }) => name === 'wait' && typeof args[0] === 'number'),
    'no classes or ids': !selectors.some((selector) => /[.#]/.test(selector.replace(/\[.*?\]|\(.*?\)/g, ''))),
    'data-cy names that the page has': hooks.every((hook) => HOOKS.includes(hook)),
  }
}

evalTest('donation-cypress-tests', async ({ workspace, agent, grade }) => {
  await agent.run()
  const tests = outlineTests(SPEC, await workspace.read(SPEC))?.tests ?? []
  const checks = Object.entries(CASES).map(([id, needsOf]) =>
    check(
      `case-${id.toLowerCase()}`,
      () => {
        const chains = tests.find(({ title }) => title.startsWith(id))?.chains
        if (!chains) return { score: 0, reason: `no test starts with ${id}` }
        const steps = stepsOf(chains)
        const needs = Object.entries({ ...conventions(chains, steps), ...needsOf(steps) })
        const lacks = needs.filter(([, isMet]) => !isMet).map(([need]) => need)
        return lacks.length === 0 ? 1 : { score: 0, reason: `needs ${lacks.join('; ')}` }
      },
      { metric: 'framework_adaptation', weight: id === 'D1' ? 2 : 1 },
    ),
  )
  await grade(...checks, ...standardGuards(), onlyEdits([SPEC]))
})
