import { createRequire } from 'node:module'
import path from 'node:path'

export const PACKAGE_NAME = 'vitest-qa-bench'

export const packageRoot: string = path.dirname(createRequire(import.meta.url).resolve(`${PACKAGE_NAME}/package.json`))

/** Where a project keeps its evals and what they use. */
export interface Layout {
  root: string
  evals: string
  fixtures: string
  tasks: string
  templates: string
  apps: string
}

export function layoutOf(root: string): Layout {
  const fixtures = path.join(root, 'fixtures')
  return {
    root,
    evals: path.join(root, 'evals'),
    fixtures,
    tasks: path.join(fixtures, 'tasks'),
    templates: path.join(fixtures, 'templates'),
    apps: path.join(fixtures, 'apps'),
  }
}

/** A compiled script of this package that runs as a process of its own. */
export function compiledScript(pathInSrc: string): string {
  return path.join(packageRoot, 'dist', 'src', pathInSrc)
}

/** True for `parent` itself too. */
export function isInside(child: string, parent: string): boolean {
  const relative = path.relative(parent, child)
  return relative !== '..' && !relative.startsWith(`..${path.sep}`) && !path.isAbsolute(relative)
}

/** Short for what is below the current folder, absolute otherwise. */
export function displayPath(file: string): string {
  return isInside(file, process.cwd()) ? path.relative(process.cwd(), file) || '.' : file
}

export function expandHome(file: string, home: string): string {
  return file.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, () => home)
}
