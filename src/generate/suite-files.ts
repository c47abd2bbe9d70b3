import { existsSync } from 'node:fs'
import { mkdir, mkdtemp, rename, writeFile } from 'node:fs/promises'
import path from 'node:path'
import { escapePath } from 'tinyglobby'
import { loadCatalog } from '../catalog/catalog.js'
import type { Capability, Metric, Mode } from '../catalog/vocabulary.js'
import { layoutOf } from '../paths.js'
import { toJson } from '../store/run-folder.js'
import { diffTrees } from '../workspace/changes.js'
import { readSourceTree } from '../workspace/provision.js'
import { hashTree, overlay, removeFolder, type Tree, textFile, writeTree } from '../workspace/tree.js'
import { evalFile } from './eval-file.js'
import { inFolder } from './kinds/graded-tests.js'
import type { Draft, Kind, Material } from './kinds/lead.js'

const LABELS: Record<Kind, { mode: Mode; capability: Capability; metricIds: Metric[] }> = {
  authoring: { mode: 'build', capability: 'test-authoring', metricIds: ['coverage'] },
  'root-cause': {
    mode: 'fix',
    capability: 'root-cause-debugging',
    metricIds: ['root_cause_accuracy', 'reporting_quality'],
  },
  regression: { mode: 'build', capability: 'test-authoring', metricIds: ['coverage'] },
}

type Source = Pick<Material, 'name' | 'tree' | 'repository' | 'seed'>

/** Adds evals to a project, and gives the ids that it has already. Nothing is ever overwritten. */
export async function writeEvals(root: string, drafts: Draft[], source: Source): Promise<string[]> {
  const layout = layoutOf(root)
  const known = new Set(loadCatalog(layout).entries.map(({ evalId }) => evalId.toLowerCase()))
  const fileOf = ({ kind, id }: Draft): string => path.join(layout.evals, LABELS[kind].capability, `${id}.eval.ts`)
  const taken = drafts.filter(
    (draft) => known.has(draft.id) || [fileOf(draft), path.join(layout.tasks, draft.id)].some(existsSync),
  )
  const fresh = drafts.filter((draft) => !taken.includes(draft))
  const template = fresh.length > 0 ? await storeTemplate(layout.templates, source) : ''
  for (const draft of fresh) {
    await writeWhole(path.join(layout.tasks, draft.id), fixtureFiles(draft, template, root, source))
    await mkdir(path.dirname(fileOf(draft)), { recursive: true })
    await writeFile(fileOf(draft), evalFile(draft.id, draft.graders))
  }
  return taken.map(({ id }) => id)
}

/** It is named after its content, so that older evals keep theirs. One that somebody has edited is left to them. */
async function storeTemplate(templates: string, { name, tree }: Source): Promise<string> {
  const hash = hashTree(tree)
  for (let copy = 1; ; copy++) {
    const template = `${name}-${hash.slice(0, 8)}${copy > 1 ? `-${copy}` : ''}`
    const dir = path.join(templates, template)
    if (!existsSync(dir)) await writeWhole(dir, tree)
    else if (hashTree(await readSourceTree(dir)) !== hash) continue
    return template
  }
}

async function writeWhole(dir: string, tree: Tree): Promise<void> {
  await mkdir(path.dirname(dir), { recursive: true })
  const draft = await mkdtemp(path.join(path.dirname(dir), '.draft-'))
  try {
    await writeTree(path.join(draft, 'whole'), tree)
    await rename(path.join(draft, 'whole'), dir)
  } finally {
    await removeFolder(draft)
  }
}

/** Of the workspace, only what differs from the template. */
function fixtureFiles(draft: Draft, template: string, root: string, { name, tree, repository, seed }: Source): Tree {
  const { mode, ...labels } = LABELS[draft.kind]
  const changes = diffTrees(tree, draft.workspace)
  const deleted = changes.filter(({ kind }) => kind === 'deleted').map((change) => change.path)
  const fixture = {
    evalId: draft.id,
    name: draft.name,
    mode,
    task: draft.task,
    baseTemplate: template,
    // Where a file has become a folder, laying that over the template has removed it.
    modifications: deleted
      .filter((file) => !changes.some((other) => other.path.startsWith(`${file}/`)))
      .map((file) => ({ type: 'delete', pattern: escapePath(file) })),
    generated: { kind: draft.kind, seed, measures: draft.measures },
    qaBench: {
      ...labels,
      difficulty: draft.difficulty,
      gradedBy: 'execution',
      suites: [name, `${name}-${draft.kind}`],
      repository: { ...repository, path: path.relative(root, repository.path) || '.' },
    },
  }
  const project = new Map(
    changes.flatMap((change) => (change.kind === 'deleted' ? [] : [[change.path, change.entry] as const])),
  )
  const own = new Map([
    ['fixture.json', textFile(toJson(fixture))],
    ...(draft.log ? [['failure.log', textFile(draft.log)] as const] : []),
  ])
  return overlay(own, inFolder('project', project), inFolder('key', draft.key))
}
