import { existsSync, statSync } from 'node:fs'
import path from 'node:path'
import { globSync } from 'tinyglobby'
import { z } from 'zod'
import { InputError } from '../errors.js'
import { checkJson, readJsonFile } from '../json-file.js'
import { displayPath, type Layout, layoutOf, packageRoot } from '../paths.js'
import { byNaturalOrder } from '../text.js'
import type { Fixture } from './fixture.js'
import { accountSchema, entryPointSchema, huntIdOf, slugOf } from './hunt-terms.js'

// Area folders in the format of momentic-ai/qa-bench: <app>/areas/<area>/ or <app>/e2e/areas/<area>/.

const layerSchema = z.looseObject({
  extends: z.string().min(1).optional(),
  runtimeEnvironment: z.record(z.string(), z.string()).optional(),
})

const areaSchema = z.object({
  username: accountSchema.shape.username,
  password: accountSchema.shape.password,
  additionalAccounts: z.array(accountSchema).default([]),
  authentication: z.string().trim().optional(),
  runtimeEnvironment: z.record(z.string(), z.string()).default({}),
  productArea: z.object({
    name: z.string().trim().min(1),
    scope: z.string().trim().min(1),
    entryPoints: z.array(entryPointSchema).min(1),
    testResponsiveness: z.boolean().default(false),
  }),
})

/** The areas in a folder, or the one that it is, by eval id. */
export function findAreas(dir: string): Map<string, string> {
  const isArea = path.basename(path.dirname(dir)) === 'areas' && existsSync(path.join(dir, 'fixture.json'))
  const pattern = path.basename(dir) === 'areas' ? '*/fixture.json' : '**/areas/*/fixture.json'
  const found = isArea
    ? [dir]
    : globSync(pattern, { cwd: dir, absolute: true, ignore: '**/node_modules/**' }).map((file) => path.dirname(file))
  return new Map(found.sort(byNaturalOrder).map((area) => [huntIdOf(appOf(area), slugOf(path.basename(area))), area]))
}

function appFolderOf(areaDir: string): string {
  const above = path.resolve(areaDir, '../..')
  return path.basename(above) === 'e2e' ? path.dirname(above) : above
}

function appOf(areaDir: string): string {
  return slugOf(path.basename(appFolderOf(areaDir)))
}

export function loadArea(dir: string, project: Layout): Fixture {
  const file = path.join(dir, 'fixture.json')
  const content = checkJson(withParents(file, []), areaSchema, file)
  const { name, scope, entryPoints, testResponsiveness } = content.productArea
  const [app, areaId] = [appOf(dir), slugOf(path.basename(dir))]
  const appDir = [project, layoutOf(packageRoot)].map(({ apps }) => path.join(apps, app)).find(existsSync)
  return {
    ...{ evalId: huntIdOf(app, areaId), name: `Hunt: ${name}, ${app}`, mode: 'hunt', task: scope },
    ...{ passCriteria: [], failCriteria: [], modifications: [], capability: 'bug-finding', difficulty: 'unknown' },
    ...{ metricIds: ['coverage'], suites: ['bug-hunt'], gradedBy: 'judge', requires: ['browser'], isFromFolder: true },
    ...{ dir, keyDir: dir, projectDir: path.join(dir, 'project') },
    app: appDir === undefined ? undefined : { dir: appDir, bugs: [] },
    hunt: {
      ...{ app, areaId, area: name, method: 'labels', entryPoints, testResponsiveness },
      accounts: [{ username: content.username, password: content.password }, ...content.additionalAccounts],
      authentication: content.authentication || undefined,
      variables: content.runtimeEnvironment,
      otherAreas: [...findAreas(path.dirname(dir)).values()].filter((other) => other !== dir),
    },
  }
}

/** A child overrides its parent key by key, except that their variables add up. */
function withParents(file: string, children: string[]): z.infer<typeof layerSchema> {
  if (children.includes(file)) throw new InputError(`${displayPath(file)} extends itself.`)
  const own = readJsonFile(file, layerSchema)
  if (own.extends === undefined) return own
  const target = path.resolve(path.dirname(file), own.extends)
  if (!existsSync(target)) {
    throw new InputError(`${displayPath(file)} extends ${displayPath(target)}, which does not exist.`)
  }
  const parentFile = statSync(target).isDirectory() ? path.join(target, 'fixture.json') : target
  const parent = withParents(parentFile, [...children, file])
  return { ...parent, ...own, runtimeEnvironment: { ...parent.runtimeEnvironment, ...own.runtimeEnvironment } }
}
