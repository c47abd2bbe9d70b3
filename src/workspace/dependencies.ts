import { constants, existsSync, readFileSync, realpathSync } from 'node:fs'
import { chmod, cp, mkdir, readdir, rename, symlink } from 'node:fs/promises'
import path from 'node:path'
import { z } from 'zod'
import { readJsonFile } from '../json-file.js'
import { PACKAGE_NAME } from '../paths.js'
import { removeFolder, sha256, type Tree, textOf } from './tree.js'

/** A package that is installed as a link is somebody's working folder. */
const NOT_OF_A_PACKAGE = /^(node_modules|\.git|\.env(\.[^/]*)?|\.npmrc)$/

const versions = z.record(z.string(), z.unknown()).catch({})

export const manifestSchema = z.object({
  name: z.string().optional().catch(undefined),
  version: z.string().catch(''),
  dependencies: versions,
  devDependencies: versions,
  optionalDependencies: versions,
  peerDependencies: versions,
  peerDependenciesMeta: z.record(z.string(), z.object({ optional: z.boolean().optional() })).catch({}),
  bin: z.union([z.string(), z.record(z.string(), z.string())]).catch({}),
})

/** The packages that a workspace's `package.json` asks for. A task may well ship a broken one on purpose. */
export function declaredDependencies(tree: Tree, dir = '.'): string[] {
  try {
    const manifest = textOf(tree, path.posix.join(dir, 'package.json'))
    const { dependencies, devDependencies } = manifestSchema.parse(JSON.parse(manifest ?? '{}'))
    return Object.keys({ ...dependencies, ...devDependencies }).sort()
  } catch {
    return []
  }
}

/** WebdriverIO gets its version, since the latest one is not the one that the runner drives. */
export function installCommand(names: string[]): string {
  return `npm install --save-dev ${names.map((name) => (name.startsWith('@wdio/') ? `${name}@9` : name)).join(' ')}`
}

/** The real folder of a package as Node would find it from `from`. */
export function findPackage(name: string, from: string): string | undefined {
  const candidate = path.join(from, 'node_modules', name)
  if (existsSync(path.join(candidate, 'package.json'))) return realpathSync(candidate)
  return path.dirname(from) === from ? undefined : findPackage(name, path.dirname(from))
}

/**
 * Copies the named packages, and all they need, from the project's install into `<target>/node_modules`.
 * A link or mount of the install itself would lead into the checkout, and to this package's own keys.
 * Of a `skipped` package, only what it needs is copied.
 */
export async function copyDependencies(
  names: string[],
  projectRoot: string,
  target: string,
  skipped: string[] = [],
): Promise<void> {
  const draft = `${target}.draft`
  await removeFolder(draft)
  await mkdir(path.join(draft, 'node_modules', '.bin'), { recursive: true })
  const placements = [...placePackages(names, projectRoot, skipped)]
  // Packages nest, and two copies at once would race to make the same folder.
  for (const [location] of placements) await mkdir(path.join(draft, location), { recursive: true })
  await Promise.all(
    placements.map(([location, source]) =>
      cp(source, path.join(draft, location), {
        recursive: true,
        dereference: true,
        mode: constants.COPYFILE_FICLONE,
        filter: (file) => !NOT_OF_A_PACKAGE.test(file.slice(source.length + 1)),
      }),
    ),
  )
  for (const [location] of placements) {
    if (location.lastIndexOf('node_modules/') === 0) await linkCommands(draft, location.slice('node_modules/'.length))
  }
  await rename(draft, target)
}

/**
 * Gives a workspace a `node_modules` of its own that links to the shared one in its parent folder.
 * Vite writes its cache there, and so may an agent that installs something.
 */
export async function linkDependencies(workspace: string, shared: string, names: string[]): Promise<void> {
  const commands = (await readdir(path.join(shared, '.bin'))).map((command) => `.bin/${command}`)
  for (const name of [...new Set(names), ...commands].filter((entry) => existsSync(path.join(shared, entry)))) {
    const link = path.join(workspace, 'node_modules', name)
    await mkdir(path.dirname(link), { recursive: true })
    await symlink(path.relative(path.dirname(link), path.join(workspace, '..', 'node_modules', name)), link)
  }
}

/** Changes when one of the named packages, or one that they need, is installed in another version. */
export function hashOfInstalled(names: string[], projectRoot: string): string {
  const placements = [...placePackages(names, projectRoot)]
  return sha256(placements.map(([place, source]) => place + readFileSync(path.join(source, 'package.json'))).join())
}

/** Hoists every package to the top, unless another version of it is already visible from its dependent. */
export function placePackages(names: string[], projectRoot: string, skipped: string[] = []): Map<string, string> {
  const placed = new Map<string, string>()
  const queue = [{ names, source: projectRoot, scopes: [''] }]
  for (const dependent of queue) {
    for (const name of dependent.names) {
      const source = name === PACKAGE_NAME ? undefined : findPackage(name, dependent.source)
      if (!source) continue
      if (skipped.includes(name)) {
        const isNew = !queue.some((earlier) => earlier !== queue[0] && earlier.source === source)
        if (isNew) queue.push({ names: runtimeDependencies(source), source, scopes: [''] })
        continue
      }
      const locationIn = (scope = ''): string => path.posix.join(scope, 'node_modules', name)
      const visible = dependent.scopes.map((scope) => placed.get(locationIn(scope))).find(Boolean)
      // A skipped package has no folder in which another version could nest.
      if (visible === source || (visible && dependent.scopes.length === 1)) continue
      const scopes = visible ? dependent.scopes : ['']
      const location = locationIn(scopes[0])
      placed.set(location, source)
      queue.push({ names: runtimeDependencies(source), source, scopes: [location, ...scopes] })
    }
  }
  return placed
}

export function runtimeDependencies(packageDir: string): string[] {
  const manifest = readJsonFile(path.join(packageDir, 'package.json'), manifestSchema)
  const peers = Object.keys(manifest.peerDependencies).filter((name) => !manifest.peerDependenciesMeta[name]?.optional)
  return [...Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }), ...peers]
}

async function linkCommands(root: string, name: string): Promise<void> {
  const modules = path.join(root, 'node_modules')
  const { bin } = readJsonFile(path.join(modules, name, 'package.json'), manifestSchema)
  for (const [command, script] of Object.entries(typeof bin === 'string' ? { [name]: bin } : bin)) {
    const link = path.join(modules, '.bin', path.basename(command))
    if (existsSync(link) || !existsSync(path.join(modules, name, script))) continue
    await chmod(path.join(modules, name, script), 0o755)
    await symlink(path.join('..', name, script), link)
  }
}

export function findConfig(project: Tree, ...names: string[]): string | undefined {
  const candidates = names.flatMap((name) =>
    ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs'].map((end) => `${name}.config.${end}`),
  )
  return candidates.find((file) => project.has(file))
}
