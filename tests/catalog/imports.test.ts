import path from 'node:path'
import { expect, test } from 'vitest'
import { withImports } from '../../src/catalog/imports.js'
import { temporaryFolder } from '../support/project.js'

test('the files that an eval imports are found, however they are spelt', () => {
  const dir = temporaryFolder({
    'a.eval.ts': `import { b } from './b.js'; import 'vitest'; await import('./lib'); import gone from './gone'`,
    'b.ts': `export * from './a.eval.ts'; import facts from "./facts.json"`,
    'lib/index.ts': '',
    'facts.json': {},
  })
  expect(withImports(`${dir}/a.eval.ts`).map((file) => path.relative(dir, file))).toEqual([
    'a.eval.ts',
    'b.ts',
    'lib/index.ts',
    'facts.json',
  ])
})
