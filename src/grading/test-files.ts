import picomatch from 'picomatch'
import { escapePath } from 'tinyglobby'

export function isTestFile(file: string): boolean {
  return /\.(test|spec)\.[cm]?[jt]sx?$/.test(file)
}

/** A glob takes only files that are named like tests. A file that is spelt out is a test whatever its name. */
export function testMatcherOf(globs: string | readonly string[]): (file: string) => boolean {
  const [matches, named] = [matcherOf(globs), new Set([globs].flat())]
  return (file) => matches(file) && (isTestFile(file) || named.has(escapePath(file)))
}

/** Tests, and the helpers, data and set-up files that live with them. */
export function isTestSide(file: string): boolean {
  return isTestFile(file) || /(^|\/)(tests?|e2e|__tests__|__mocks__|__snapshots__)\/|[.-]setup\.[cm]?[jt]s$/.test(file)
}

/** Files that steer a test runner. At grading they are always the task's own. */
export function isRunnerConfig(file: string): boolean {
  return /(^|\/)(package\.json|[tj]sconfig[^/]*\.json|(vite|vitest|jest|playwright|postcss|babel)(\.[\w-]+)?\.config\.\w+|wdio(\.[\w-]+)*\.conf\.\w+|\.(postcss|babel|swc)rc[^/]*)$/.test(
    file,
  )
}

export function matcherOf(globs: string | readonly string[]): (file: string) => boolean {
  const all = [globs].flat()
  // In a plain list, picomatch would let "!a" match everything else.
  const ignore = all.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1))
  const matches = picomatch(
    all.filter((glob) => !glob.startsWith('!')),
    { dot: true, ignore },
  )
  return (file) => matches(file)
}
