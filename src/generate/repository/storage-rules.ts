import { readFileSync, statSync } from 'node:fs'
import path from 'node:path'
import { parse } from 'dotenv'
import { globSync } from 'tinyglobby'
import { findSecrets } from '../../config/secrets.js'
import { isRunnerConfig, isTestSide, matcherOf } from '../../grading/test-files.js'
import { isInside, layoutOf } from '../../paths.js'
import { Redactor } from '../../sandbox/redact.js'
import { isScript } from '../../syntax.js'
import { withoutEscapingLinks } from '../../workspace/links.js'
import { filterTree, type Tree, textOf } from '../../workspace/tree.js'
import { withText } from '../../workspace/variants.js'
import { withoutPlugin } from '../code/without-plugin.js'

/** What may be stored of a repository, as it is now or was at some commit. */
export interface StorageRules {
  keeps(file: string): boolean
  clean(tree: Tree): Tree
  withoutSecrets(tree: Tree): Tree
  redactor: Redactor
}

export const NEVER_SOURCE = ['**/node_modules/**', '**/.git/**']

const SECRET_FILE =
  /(^|\/)(\.env[^/]*|[^/]+\.env|\.(npm|yarn|net|pypi)rc(\.yml)?|\.git-credentials|\.dev\.vars|id_(rsa|ecdsa|ed25519))$/
const KEY_FILE = /\.(pem|key|p12|pfx)$/
const BUILT_FILE = /\.(map|min\.[cm]?js|tsbuildinfo|tgz|orig)$/
const BUILT_FOLDER = /^(dist|out|coverage|test-results|\.next|\.nuxt|\.output|\.nyc_output)\//
const BALLAST =
  /(^|\/)(node_modules|\.yarn|\.turbo)\/|(^|\/)(package-lock\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?)$/
const OF_A_BENCHMARK = /(^|\/)evals\/.*\.eval\.ts$/

/** A word such as "password" is a test's data, and masking it would break the code. */
const LOOKS_RANDOM = /^((?=.*\d)(?=.*[a-z]).{12,}|.{20,})$/i

interface Place {
  root: string
  packageDir: string
  out: string
  exclude: string[]
  secrets: string[]
}

export function storageRules({ root, packageDir, out, exclude, secrets }: Place): StorageRules {
  const isExcluded = exclude.length > 0 ? matcherOf(exclude.flatMap(withContents)) : (): boolean => false
  const isOurs = benchmarkFilesIn(root, packageDir, out)
  const redactor = new Redactor([...secrets, ...secretsInEnvFiles(root)].filter((each) => LOOKS_RANDOM.test(each)))

  const keeps = (file: string): boolean => {
    const inPackage = path.posix.relative(packageDir, file)
    if (BALLAST.test(file) || isExcluded(inPackage) || isExcluded(file) || isOurs(file)) return false
    return isTestSide(inPackage) || !(BUILT_FILE.test(file) || BUILT_FOLDER.test(inPackage) || BUILT_FOLDER.test(file))
  }
  const withoutSecrets = (tree: Tree): Tree => {
    const entries = [...tree]
      .filter(([file]) => !SECRET_FILE.test(file) && (!KEY_FILE.test(file) || isTestSide(file)))
      .map(
        ([file, entry]) =>
          [file, entry.type === 'file' ? { ...entry, content: redactor.bytes(entry.content) } : entry] as const,
      )
    return withoutEscapingLinks(new Map(entries))
  }
  const clean = (tree: Tree): Tree => {
    const kept = withoutSecrets(filterTree(tree, keeps))
    return [...kept.keys()]
      .filter((file) => isRunnerConfig(file) && isScript(file))
      .reduce((cleaned, file) => {
        const edited = withoutPlugin(file, textOf(kept, file) ?? '')
        return edited === undefined ? cleaned : withText(cleaned, file, edited)
      }, kept)
  }
  return { keeps, clean, withoutSecrets, redactor }
}

function withContents(glob: string): string[] {
  const plain = glob.replace(/^\.\/|\/$/g, '')
  return [plain, `${plain}/**`]
}

/** A repository may be the project that receives the evals, or have received some before. */
function benchmarkFilesIn(root: string, packageDir: string, out: string): (file: string) => boolean {
  const hasEvals = (dir: string): boolean => globSync('*/fixture.json', { cwd: layoutOf(dir).tasks }).length > 0
  const projects = globSync('**/fixtures/tasks', {
    cwd: root,
    onlyDirectories: true,
    expandDirectories: false,
    deep: 5,
    ignore: '**/node_modules/**',
  })
    .map((tasks) => path.resolve(root, tasks, '../..'))
    .filter(hasEvals)
  const folders = projects.flatMap((dir) => {
    const { evals, tasks, templates, apps } = layoutOf(dir)
    return [evals, tasks, templates, apps, path.join(dir, 'results')]
  })
  // A folder of its own for the suite goes as a whole.
  const isApart = isInside(out, root) && !isInside(path.join(root, packageDir), out)
  const ours = [...folders, ...(isApart && projects.includes(out) ? [out] : [])].map(
    (dir) => `${path.relative(root, dir)}/`,
  )
  return (file) => OF_A_BENCHMARK.test(file) || ours.some((folder) => file.startsWith(folder))
}

function secretsInEnvFiles(root: string): string[] {
  const files = globSync('**/.env*', { cwd: root, dot: true, absolute: true, ignore: NEVER_SOURCE, deep: 6 }).filter(
    (file) => !/\.(example|sample|template|test)$/.test(file) && statSync(file).isFile(),
  )
  return findSecrets(
    files.flatMap((file) => Object.entries(parse(readFileSync(file)))),
    [],
  )
}
