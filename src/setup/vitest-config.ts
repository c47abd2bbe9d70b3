import { existsSync } from 'node:fs'
import { readFile, writeFile } from 'node:fs/promises'
import path from 'node:path'
import { builders, generateCode, parseModule } from 'magicast'
import { z } from 'zod'
import { readJsonFile } from '../json-file.js'
import { PACKAGE_NAME } from '../paths.js'

const PLUGIN_MODULE = `${PACKAGE_NAME}/plugin`
const IMPORT_LINE = `import { qaBench } from '${PLUGIN_MODULE}'`
const PROJECT_ENTRY = "{ plugins: [qaBench()], test: { name: 'evals' } }"

const NEW_CONFIG = `import { defineConfig } from 'vitest/config'
${IMPORT_LINE}

export default defineConfig({ plugins: [qaBench()] })
`

/** In the order in which Vitest looks. */
const CONFIG_FILES = ['vitest', 'vite'].flatMap((tool) =>
  ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs'].map((extension) => `${tool}.config.${extension}`),
)

/** Writes or edits the config, and gives what to tell the user. */
export async function setUpVitestConfig(root: string): Promise<string> {
  const name = CONFIG_FILES.find((file) => existsSync(path.join(root, file)))
  if (name === undefined) {
    const { type } = readJsonFile(path.join(root, 'package.json'), z.object({ type: z.string().optional() }))
    const created = type === 'module' ? 'vitest.config.ts' : 'vitest.config.mts'
    await writeFile(path.join(root, created), NEW_CONFIG)
    return `Wrote ${created}.`
  }

  const source = await readFile(path.join(root, name), 'utf8')
  if (source.includes(PLUGIN_MODULE)) return `${name} uses qaBench() already.`
  const edited = withEvalProject(source, name)
  if (edited === undefined) {
    return [
      `${name} cannot be edited safely. Add this to it:`,
      `\n  ${IMPORT_LINE}\n`,
      '  test: {',
      `    projects: ['./${name}', ${PROJECT_ENTRY}],`,
      '  }\n',
      'If it has projects already, add only the second entry.',
    ].join('\n')
  }
  await writeFile(path.join(root, name), edited)
  return `Added an "evals" entry to the projects of ${name}.`
}

/** Edits only a plain object: a function, a spread or a merge could hold projects that we cannot see. */
function withEvalProject(source: string, name: string): string | undefined {
  try {
    const module = parseModule(source)
    const exported = module.exports.default
    const config =
      exported.$type === 'function-call' && exported.$callee === 'defineConfig' ? exported.$args[0] : exported
    // A Vite config without a test section may not have Vitest's types.
    if (!isPlainObject(config) || (config.test === undefined && !source.includes('vitest'))) return undefined
    config.test ??= {}
    if (!isPlainObject(config.test)) return undefined
    // A config that lists itself stays a project with all its settings, so its tests run as before.
    config.test.projects ??= [`./${name}`]
    if (config.test.projects.$type !== 'array' || /name: *['"]evals['"]/.test(source)) return undefined
    config.test.projects.push(builders.raw(PROJECT_ENTRY))
    module.imports.$append({ from: PLUGIN_MODULE, imported: 'qaBench' })
    return `${generateCode(module, { format: { objectCurlySpacing: true } }).code.trimEnd()}\n`
  } catch {
    return undefined
  }
}

function isPlainObject(node: { $type?: string; $ast?: { properties?: { type: string }[] } }): boolean {
  return node.$type === 'object' && !node.$ast?.properties?.some(({ type }) => type === 'SpreadElement')
}
