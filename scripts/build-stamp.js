// Tells whether dist/ was built from the sources as they are now.
import { createHash } from 'node:crypto'
import { readdirSync, readFileSync, statSync } from 'node:fs'

export const STAMP_FILE = 'dist/.stamp'

export function stampOfSources() {
  const nested = ['src', 'reporters', 'benchmarks', 'scripts'].flatMap((folder) =>
    readdirSync(folder, { recursive: true }).map((file) => `${folder}/${file}`),
  )
  const files = [...nested, 'tsconfig.json', 'package-lock.json'].filter((file) => statSync(file).isFile()).sort()
  return files.reduce((hash, file) => hash.update(file).update(readFileSync(file)), createHash('sha256')).digest('hex')
}
