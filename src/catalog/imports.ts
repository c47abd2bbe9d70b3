import { existsSync, readFileSync, statSync } from 'node:fs'
import path from 'node:path'
import { isScript } from '../syntax.js'

const RELATIVE_IMPORT = /\b(?:from|import)\s*\(?\s*['"](\.{1,2}\/[^'"\n]+)['"]/g

/** A file and all that it imports by relative path, such as checks that several evals share. */
export function withImports(entry: string): string[] {
  const files = new Set([entry])
  for (const file of files) {
    for (const [, specifier = ''] of isScript(file) ? readFileSync(file, 'utf8').matchAll(RELATIVE_IMPORT) : []) {
      const target = path.resolve(path.dirname(file), specifier)
      const spellings = [
        target,
        target.replace(/js$/, 'ts'),
        ...['.ts', '.js', '/index.ts', '/index.js'].map((end) => target + end),
      ]
      const found = spellings.find((each) => existsSync(each) && statSync(each).isFile())
      if (found) files.add(found)
    }
  }
  return [...files]
}
