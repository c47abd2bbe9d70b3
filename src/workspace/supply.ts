import { existsSync } from 'node:fs'
import { mkdir, symlink } from 'node:fs/promises'
import path from 'node:path'
import type { Repository } from '../catalog/repository.js'
import { readJsonFile } from '../json-file.js'
import { displayPath } from '../paths.js'
import { listSome } from '../text.js'
import { copyDependencies, findPackage, linkDependencies, manifestSchema } from './dependencies.js'

/** The packages of a workspace, and the install that they come from. */
export interface Supply extends Pick<Repository, 'withheld' | 'linked'> {
  names: string[]
  from: string
}

/** A generated eval lists its packages itself. Any other gets the `declared` ones, from the project. */
export function supplyOf(repository: Repository | undefined, declared: string[], projectRoot: string): Supply {
  if (!repository) return { names: [...new Set(declared)].sort(), from: projectRoot, withheld: [], linked: {} }
  const { packages, withheld, linked } = repository
  const names = [...Object.keys(packages), ...Object.keys(linked)]
  return { names, from: path.join(repository.path, repository.package), withheld, linked }
}

export function copySupply({ names, from, withheld, linked }: Supply, copy: string): Promise<void> {
  return copyDependencies(names, from, copy, [...withheld, ...Object.keys(linked)])
}

/** For a workspace beside which the copy's `node_modules` is seen. */
export async function linkSupply(supply: Supply, copy: string, workspace: string): Promise<void> {
  await linkDependencies(workspace, path.join(copy, 'node_modules'), supply.names)
  await linkSiblings(supply, workspace)
}

export async function linkSiblings({ linked }: Supply, workspace: string): Promise<void> {
  for (const [name, dir] of Object.entries(linked)) {
    const link = path.join(workspace, 'node_modules', name)
    await mkdir(path.dirname(link), { recursive: true })
    await symlink(path.relative(path.dirname(link), path.join(workspace, dir)), link)
  }
}

export function installedVersion(name: string, from: string): string | undefined {
  const dir = findPackage(name, from)
  return dir && readJsonFile(path.join(dir, 'package.json'), manifestSchema).version
}

/** After a breaking upgrade, the stored code may be red whatever an agent does. */
export function lacksOf(repository: Repository): string[] {
  const { names, from } = supplyOf(repository, [], '')
  if (names.length > 0 && !existsSync(from)) {
    return [`its packages come from ${displayPath(from)}, which does not exist: correct "qaBench.repository.path"`]
  }
  const missing = names.filter((name) => !findPackage(name, from) && !(name in repository.linked))
  if (missing.length > 0) return [`packages are missing in ${displayPath(from)}: install ${listSome(missing)} there`]
  const upgraded = Object.entries(repository.packages).flatMap(([name, proved]) => {
    const installed = installedVersion(name, from) ?? ''
    return breakingPartOf(installed) === breakingPartOf(proved) ? [] : `${name} ${installed} in place of ${proved}`
  })
  if (upgraded.length === 0) return []
  return [
    `${displayPath(from)} has ${listSome(upgraded)}: generate the eval again, or change "qaBench.repository.packages" and validate it`,
  ]
}

function breakingPartOf(version: string): string | undefined {
  return /^(0\.)?\d+/.exec(version)?.[0]
}
