import path from 'node:path'
import { execaSync } from 'execa'
import fs from 'fs-extra'
import { Workbench } from '../../src/generate/workbench.js'
import { textFile } from '../../src/workspace/tree.js'
import { unsealedHost } from './host.js'
import { checkout, temporaryFolder, writeFiles } from './project.js'

/** A git repository with one commit for each `[message, files]`. */
export function repositoryWith(...commits) {
  const root = temporaryFolder()
  const git = (...args) =>
    execaSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', ...args], {
      cwd: root,
      env: { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' },
    })
  git('init', '--quiet')
  for (const [message, files] of commits) {
    writeFiles(root, files)
    git('add', '--all')
    git('commit', '--quiet', '--message', message)
  }
  return root
}

export function install(root, name, from = path.join(checkout, 'node_modules', name)) {
  fs.ensureSymlinkSync(from, path.join(root, 'node_modules', name))
}

const OPENING = {
  node: `const { describe, test } = require('node:test'); const { ok } = require('node:assert')\n`,
  jest: `const ok = (value) => expect(value).toBe(true)\n`,
}

/** A real runner, and a tree whose test files have `describe`, `test` and `ok`. */
export async function benchWith(runner, files) {
  const tests = { runner, dir: '.', variables: {}, nodeArguments: [], runnerArguments: [] }
  const packages = runner === 'jest' ? { jest: '' } : {}
  const repository = { path: checkout, package: '.', tests, packages, withheld: [], linked: {} }
  const setting = { host: unsealedHost(), signal: new AbortController().signal, silenceLimitMs: 120_000 }
  const entries = Object.entries({ 'package.json': '{}', ...files }).map(([file, text]) => [
    file,
    textFile(file.includes('.test.') ? OPENING[runner] + text : text),
  ])
  return { bench: await Workbench.create(repository, setting), tree: new Map(entries) }
}

const FEE = `function parkingFee(minutes, hasPermit) {
  if (minutes <= 15) return 0
  const hours = Math.ceil(minutes / 60)
  const full = hours * 200 + 50
  const capped = full > 1500 ? 1500 : full
  if (hasPermit) {
    return capped - 100
  }
  return capped
}

function overstayFine(minutes) {
  const days = Math.floor(minutes / 1440)
  if (days < 1) return 0
  return days * 3000 + 500
}
`

const PLATE = `function plateOf(text) {
  const parts = text.trim().split(' ')
  return parts.join('-').toUpperCase()
}
`

/** The commits of a small library, whose last one is a fix with a test. */
export function garageCommits(runner, dir = '') {
  const isModule = runner === 'vitest'
  const exporting = (text, names) => `${text}\n${isModule ? `export { ${names} }` : `module.exports = { ${names} }`}\n`
  const importing = (names, from) =>
    isModule ? `import { ${names} } from '${from}'\n` : `const { ${names} } = require('${from}')\n`
  const opening = {
    vitest: importing('expect, test', 'vitest'),
    jest: '',
    node: `const assert = require('node:assert')\n${importing('test', 'node:test')}`,
  }[runner]
  const tests = (names, from, cases) =>
    [
      opening + importing(names, from),
      ...cases.map(([call, value], index) => {
        const assertion = runner === 'node' ? `assert.strictEqual(${call}, ${value})` : `expect(${call}).toBe(${value})`
        return `test('case ${index + 1}', () => {\n  ${assertion}\n})\n`
      }),
    ].join('\n')
  const plates = [
    [`plateOf('ab 12')`, `'AB-12'`],
    [`plateOf(' x ')`, `'X'`],
  ]
  const script = { vitest: 'vitest run', jest: 'jest', node: 'node --test' }[runner]
  const inDir = (files) =>
    Object.fromEntries(Object.entries(files).map(([file, content]) => [path.join(dir, file), content]))
  return [
    [
      'Start',
      inDir({
        '.gitignore': 'node_modules\n',
        'package.json': {
          name: 'garage',
          type: isModule ? 'module' : 'commonjs',
          scripts: { test: script },
          devDependencies: runner === 'node' ? {} : { [runner]: '*' },
        },
        'src/fee.js': exporting(FEE, 'parkingFee, overstayFine'),
        'src/plate.js': exporting(PLATE, 'plateOf'),
        'test/plate.test.js': tests('plateOf', '../src/plate.js', plates),
        'test/fee.test.js': tests('parkingFee, overstayFine', '../src/fee.js', [
          ['parkingFee(15, false)', 0],
          ['parkingFee(16, false)', 250],
          ['parkingFee(121, true)', 550],
          ['parkingFee(600, false)', 1500],
          ['overstayFine(1439)', 0],
          ['overstayFine(1440)', 3500],
          ['overstayFine(2880)', 6500],
        ]),
      }),
    ],
    [
      'Fix plates with several spaces in a row: `$(touch pwned)` \u001b[31m',
      inDir({
        'src/plate.js': exporting(PLATE.replace("split(' ')", 'split(/ +/)'), 'plateOf'),
        'test/plate.test.js': tests('plateOf', '../src/plate.js', [...plates, [`plateOf('a  1')`, `'A-1'`]]),
      }),
    ],
  ]
}
