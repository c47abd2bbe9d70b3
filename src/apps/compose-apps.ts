import path from 'node:path'
import { globSync } from 'tinyglobby'
import { layoutOf, packageRoot } from '../paths.js'
import { type ComposeTerms, loadApp } from './app.js'

/** The apps with a Compose file, by name. The project's own app replaces a bundled one. */
export async function composeAppsOf(root: string): Promise<Map<string, ComposeTerms>> {
  const dirs = [packageRoot, root]
    .flatMap((each) => globSync('*/app.json', { cwd: layoutOf(each).apps, absolute: true }).sort())
    .map((file) => path.dirname(file))
  const apps = new Map<string, ComposeTerms>()
  for (const [name, dir] of new Map(dirs.map((each) => [path.basename(each), each]))) {
    const { compose } = await loadApp(dir)
    if (compose) apps.set(name, compose)
  }
  return apps
}
