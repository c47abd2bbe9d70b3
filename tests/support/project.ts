import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import path from 'node:path'
import { execa } from 'execa'
import fs from 'fs-extra'
import { afterAll } from 'vitest'
import { removeFolder } from '../../src/workspace/tree.js'

export const checkout = path.resolve(import.meta.dirname, '../..')

const temporary = []
afterAll(() => Promise.all(temporary.splice(0).map(removeFolder)))

export function temporaryFolder(files = {}) {
  const dir = realpathSync(mkdtempSync(path.join(tmpdir(), 'qa-test-')))
  temporary.push(dir)
  fs.chmodSync(dir, 0o755)
  writeFiles(dir, files)
  return dir
}

export function writeFiles(dir, files) {
  for (const [file, content] of Object.entries(files)) {
    const text = typeof content === 'string' ? content : JSON.stringify(content, null, 2)
    fs.outputFileSync(path.join(dir, file), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 })
  }
}

let installRoot = ''

/** A folder whose node_modules has a copy of the built package, as an install would leave it. */
function sharedInstall() {
  if (installRoot) return installRoot
  installRoot = temporaryFolder()
  const modules = path.join(installRoot, 'node_modules')
  for (const part of ['package.json', 'bin', 'dist', 'evals', 'fixtures', '.env.example']) {
    fs.copySync(path.join(checkout, part), path.join(modules, 'vitest-qa-bench', part))
  }
  for (const name of fs.readdirSync(path.join(checkout, 'node_modules')).filter((each) => !each.startsWith('.'))) {
    symlinkSync(path.join(checkout, 'node_modules', name), path.join(modules, name))
  }
  return installRoot
}

export async function packed() {
  const destination = temporaryFolder()
  await execa({ cwd: checkout })`npm pack --ignore-scripts --pack-destination ${destination}`
  return `${destination}/${readdirSync(destination)[0]}`
}

export function configWith(plugin = 'qaBench()', rest = '') {
  return `import { qaBench } from 'vitest-qa-bench/plugin'\nexport default { plugins: [${plugin}], ${rest} }\n`
}

/** The files of an eval. By default it asks for ANSWER.txt to say "done". */
export function evalFiles(id, { fixture = {}, body = undefined, files = {} } = {}) {
  const defaultBody = `await agent.run()
  const answer = await workspace.read('ANSWER.txt')
  await grade(qa.check('answered', () => (answer?.trim() === 'done' ? 1 : 0)))`
  const own = { 'project/README.md': 'A project.\n', 'key/reference/ANSWER.txt': 'done\n', ...files }
  return {
    [`evals/${id}.eval.ts`]: `import * as qa from 'vitest-qa-bench'
const { evalTest } = qa
evalTest('${id}', async ({ workspace, agent, grade }) => {
  ${body ?? defaultBody}
})
`,
    [`fixtures/tasks/${id}/fixture.json`]: { evalId: id, name: id, mode: 'build', task: `Answer ${id}.`, ...fixture },
    ...Object.fromEntries(Object.entries(own).map(([file, content]) => [`fixtures/tasks/${id}/${file}`, content])),
  }
}

/** A user's project, in which real Vitest runs with a clean environment. */
export function createProject(files = {}) {
  const root = mkdtempSync(path.join(sharedInstall(), 'project-'))
  mkdirSync(path.join(root, 'node_modules'))
  writeFiles(root, { 'package.json': { type: 'module' }, 'vitest.config.ts': configWith(), ...files })
  return projectAt(root, path.join(installRoot, 'node_modules'))
}

export type Project = ReturnType<typeof projectAt>

export function projectAt(root, modules = path.join(root, 'node_modules'), node = process.execPath) {
  const runDir = path.join(root, 'results', 'run')
  const start = (script, args, env = {}, options = {}) =>
    execa(node, [path.join(modules, script), ...args], {
      cwd: root,
      extendEnv: false,
      env: { PATH: process.env.PATH, HOME: process.env.HOME, BENCHMARK_RUN_ID: 'run', ...env },
      all: true,
      reject: false,
      stdin: 'ignore',
      ...options,
    })
  const read = (file) => readFileSync(path.resolve(runDir, file), 'utf8')
  const trials = () =>
    Object.values(JSON.parse(read('run.json')).runsByEval).flatMap((byAgent) => Object.values(byAgent).flat())

  return {
    root,
    runDir,
    read,
    trials,
    json: (file) => JSON.parse(read(file)),
    has: (file) => existsSync(path.join(root, file)),
    write: (more) => writeFiles(root, more),
    copyBundled: (...parts) => {
      for (const part of parts) fs.copySync(path.join(checkout, part), path.join(root, part))
    },
    vitest: (args, env = {}, options = {}) => start('vitest/vitest.mjs', args, env, options),
    runEvals: (env = {}, ...args) => start('vitest/vitest.mjs', ['run', 'evals', ...args], env),
    qaBench: (args, env = {}, options = {}) => start('vitest-qa-bench/bin/qa-bench.js', args, env, options),
    /** Process options under which root, as in a container, runs as an ordinary user who owns the project. */
    asOrdinaryUser: async () => {
      if (process.getuid() !== 0) return {}
      await execa('chown', ['-R', '65534:65534', root])
      return { uid: 65534, gid: 65534 }
    },
    titles: () => trials().map(({ evalId, agent, repetition }) => `${evalId}/${agent}/r${repetition}`),
    trial: (evalId, agent) => trials().find((trial) => trial.evalId === evalId && trial.agent === agent),
    caseFile: (trial, file) => read(path.join('cases', trial.caseId, file)),
  }
}

/** Settings for agents given as `{ name: command }`. */
export function agents(commands) {
  const variables = Object.entries(commands).map(([name, command]) => [
    `BENCHMARK_${name.toUpperCase().replaceAll('-', '_')}_CMD`,
    command,
  ])
  return { BENCHMARK_AGENTS: Object.keys(commands).join(), ...Object.fromEntries(variables) }
}
