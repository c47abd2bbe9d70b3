import { readFileSync } from 'node:fs'
import path from 'node:path'
import { globSync } from 'tinyglobby'
import { compiledScript } from '../paths.js'
import { findPackage } from '../workspace/dependencies.js'
import { sha256 } from '../workspace/tree.js'
import { DRIVERS } from './runners/run-tests.js'

/** The code that can change what a piece of work scores. */
const GRADING_CODE = [
  '{apps,grading,harness,hunt,sandbox,trial,workspace}/**/*.js',
  '{syntax,scoring/score,scoring/hunt-score,scoring/settle,validate/cheats,validate/served-files,validate/tampering}.js',
]

/** Of our grading code, and of the test runners that are installed in a project. */
export function gradingCodeHash(root: string): string {
  const code = globSync(GRADING_CODE, { cwd: compiledScript('.'), absolute: true }).sort()
  const runners = Object.values(DRIVERS).flatMap(({ packageName }) => findPackage(packageName, root) ?? [])
  const files = [...code, ...runners.map((dir) => path.join(dir, 'package.json'))]
  return sha256(files.map((file) => sha256(readFileSync(file))).join())
}
