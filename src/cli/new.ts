import path from 'node:path'
import fs from 'fs-extra'
import { loadCatalog } from '../catalog/catalog.js'
import { InputError } from '../errors.js'
import { displayPath, layoutOf } from '../paths.js'
import { scaffoldOf } from '../setup/scaffold.js'
import { toJson } from '../store/run-folder.js'

export async function newEval(root: string, evalId: string): Promise<void> {
  if (!/^[a-z\d][\w.-]{0,99}$/i.test(evalId) || /^(all|qa-.*|bug-hunt)$/i.test(evalId)) {
    throw new InputError(
      `"${evalId}" cannot be an id. It takes letters, digits and . _ -, such as my-first-eval, and no suite's name.`,
    )
  }
  if (!fs.existsSync(path.join(root, 'package.json'))) throw new InputError(`There is no package.json in ${root}.`)
  const layout = layoutOf(root)
  const [file, dir] = [path.join(layout.evals, 'test-authoring', `${evalId}.eval.ts`), path.join(layout.tasks, evalId)]
  const namesake = loadCatalog(layout).entries.find((entry) => entry.evalId.toLowerCase() === evalId.toLowerCase())
  const taken = namesake?.file ?? [file, dir].find((place) => fs.existsSync(place))
  if (taken) throw new InputError(`${displayPath(taken)} exists. Choose another id.`)

  const { evalFile, fixture } = scaffoldOf(evalId)
  for (const [name, content] of Object.entries(fixture)) {
    await fs.outputFile(path.join(dir, name), typeof content === 'string' ? content : toJson(content))
  }
  await fs.outputFile(file, evalFile)
  console.log(`Wrote ${displayPath(file)} and ${displayPath(dir)}/, a small eval to turn into your own.

  npx vitest evals -t ${evalId}/    # shows every check as you edit
  npx qa-bench validate ${evalId}    # proves it`)
}
