import picomatch from 'picomatch'

export function isTestFile(file: string): boolean {
  return /\.(test|spec)\.[cm]?[jt]sx?$/.test(file)
}

/** Tests, and the helpers, data and set-up files that live with them. */
export function isTestSide(file: string): boolean {
  return isTestFile(file) || /(^|\/)(tests?|e2e|__tests__|__mocks__|__snapshots__)\/|[.-]setup\.[cm]?[jt]s$/.test(file)
}

/** Files that steer a test runner. At grading they are always the task's own. */
export function isRunnerConfig(file: string): boolean {
  return /(^|\/)(package\.json|[tj]sconfig[^/]*\.json|(vite|vitest|playwright|postcss|babel)(\.[\w-]+)?\.config\.\w+|wdio(\.[\w-]+)*\.conf\.\w+|\.(postcss|babel)rc[^/]*)$/.test(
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
