import { realpathSync } from 'node:fs'
import path from 'node:path'
import fs from 'fs-extra'
import { globSync } from 'tinyglobby'
import { loadCatalog } from '../catalog/catalog.js'
import { InputError } from '../errors.js'
import { layoutOf, packageRoot } from '../paths.js'
import { installPackages } from '../setup/packages.js'
import { installSystemTools } from '../setup/system-tools.js'
import { setUpVitestConfig } from '../setup/vitest-config.js'
import { count } from '../text.js'

/** Asks nothing and overwrites nothing, so it is safe to run again. */
export async function init(root: string): Promise<void> {
  if (!fs.existsSync(path.join(root, 'package.json'))) {
    throw new InputError(`There is no package.json in ${root}. Run "npm init -y" first.`)
  }
  if (realpathSync(root) === packageRoot) throw new InputError('This checkout is set up already: run "npm start".')

  console.log(await setUpVitestConfig(root))
  console.log(await addBundledEvals(root))
  await fs.copy(path.join(packageRoot, '.env.example'), path.join(root, '.env.example'), { overwrite: false })
  await ignoreInGit(root, ['results/', '.env'])
  const installed = await installPackages(root)
  if (installed) await installSystemTools(root)
  console.log('\nNext: npx vitest run evals')
  if (!installed) process.exitCode = 1
}

async function addBundledEvals(root: string): Promise<string> {
  const [from, to] = [layoutOf(packageRoot), layoutOf(root)]
  const present = new Set(loadCatalog(to).entries.map(({ evalId }) => evalId))
  const added = loadCatalog(from).entries.filter(({ evalId }) => !present.has(evalId))
  // Whole folders only: bundled files mixed into a folder that the user has changed would suit neither.
  const folders = globSync('fixtures/*/*', { cwd: packageRoot, onlyDirectories: true, expandDirectories: false })
  for (const item of [...folders, ...added.map(({ file }) => path.relative(packageRoot, file))]) {
    if (!fs.existsSync(path.join(root, item))) await fs.copy(path.join(packageRoot, item), path.join(root, item))
  }
  return added.length > 0
    ? `Added ${count(added.length, 'bundled eval')} to evals/ and fixtures/.`
    : 'The bundled evals are here already.'
}

async function ignoreInGit(root: string, patterns: string[]): Promise<void> {
  const file = path.join(root, '.gitignore')
  const content = fs.existsSync(file) ? await fs.readFile(file, 'utf8') : ''
  const bare = (line: string): string => line.trim().replace(/^\/|\/$/g, '')
  const missing = patterns.filter((pattern) => !content.split('\n').map(bare).includes(bare(pattern)))
  if (missing.length === 0) return
  await fs.appendFile(file, `${content === '' || content.endsWith('\n') ? '' : '\n'}${missing.join('\n')}\n`)
  console.log(`Added ${missing.join(' and ')} to .gitignore.`)
}
