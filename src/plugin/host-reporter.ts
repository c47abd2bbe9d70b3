import { type Reporter, ReportersMap, type TestProject, type Vitest } from 'vitest/node'

const STANDARD_REPORTERS = ['default', 'agent', 'minimal'] as const
const MACHINE_REPORTERS = ['json', 'junit', 'tap', 'tap-flat']

/**
 * Shows Vitest's standard reporter everything but the evals. To Vitest a trial that was graded has passed,
 * and its green tick beside a score of 0 would mislead. Gives false when the user chose other reporters.
 */
export function hideEvalsFromStandardReporter(vitest: Vitest, project: TestProject, problems: () => string[]): boolean {
  const { reporters } = vitest.config
  const index = reporters.findIndex(
    (entry) => Array.isArray(entry) && STANDARD_REPORTERS.some((name) => name === entry[0]),
  )
  if (index === -1) return false
  const [name, options] = reporters[index] as [(typeof STANDARD_REPORTERS)[number], object]
  reporters[index] = withoutProject(new ReportersMap[name](options), project, problems)
  return true
}

/** True when a reporter prints a document that our lines would corrupt. */
export function isStdoutTaken({ config }: Vitest): boolean {
  return config.reporters.some((entry) => {
    if (!Array.isArray(entry) || !MACHINE_REPORTERS.includes(entry[0])) return false
    const file = typeof config.outputFile === 'object' ? config.outputFile[entry[0]] : config.outputFile
    return !file && !Object(entry[1]).outputFile
  })
}

function withoutProject(reporter: Reporter, hidden: TestProject, problems: () => string[]): Reporter {
  // Modules, suites and cases have a project, and a hook has an entity that has one.
  const isHidden = (subject: unknown): boolean => (Object(subject).entity ?? Object(subject)).project === hidden
  let hasOnlyEvals = false
  // Vitest colours its banner even in a pipe, so a single run holds it back until there is something to follow it.
  let isStarted = false

  function visibleArguments(event: string, args: unknown[]): unknown[] | undefined {
    const [subject, ...rest] = args
    if (event === 'onInit') return hidden.vitest.config.watch ? args : undefined
    // Any error turns its green PASS into a FAIL.
    if (event === 'onWatcherStart' && problems().length > 0) return [subject, problems()]
    if (event !== 'onTestRunStart' && event !== 'onTestRunEnd') return isHidden(subject) ? undefined : args
    const all = subject as unknown[]
    if (event === 'onTestRunStart') hasOnlyEvals = all.length > 0 && all.every(isHidden)
    // Its live summary would otherwise print "0 passed" on quitting watch mode.
    if (event === 'onTestRunEnd' && hasOnlyEvals && isStarted) Object(reporter).summary?.onTestRunEnd()
    return hasOnlyEvals ? undefined : [all.filter((item) => !isHidden(item)), ...rest]
  }

  return new Proxy(reporter, {
    get(target, key) {
      const member: unknown = Reflect.get(target, key)
      if (typeof member !== 'function') return member
      return (...args: unknown[]) => {
        const visible = visibleArguments(String(key), args)
        if (!visible) return undefined
        if (!isStarted && key !== 'onInit') target.onInit?.(hidden.vitest)
        isStarted = true
        return member.apply(target, visible)
      }
    },
  })
}
