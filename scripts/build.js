// Compiles the package into dist/, bundles the script of report.html and writes the JSON Schemas of the result files.
import { execFileSync } from 'node:child_process'
import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { z } from 'zod'
import { buildPage } from './build-page.js'
import { STAMP_FILE, stampOfSources } from './build-stamp.js'

process.chdir(`${import.meta.dirname}/..`)
const stamp = stampOfSources()
rmSync('dist', { recursive: true, force: true })
try {
  for (const project of ['.', 'reporters/html/client'])
    execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', project], { stdio: 'inherit' })
} catch {
  process.exit(1)
}
await buildPage()

const { runFileSchema, summaryFileSchema } = await import('../dist/src/store/report-schema.js')
const { baselineSchema } = await import('../dist/src/store/baseline-schema.js')
mkdirSync('dist/schemas')
for (const [name, schema] of Object.entries({
  run: runFileSchema,
  summary: summaryFileSchema,
  baseline: baselineSchema,
})) {
  // The input form allows further fields, so that a reader's schema outlives additions.
  const jsonSchema = z.toJSONSchema(schema, { io: 'input' })
  writeFileSync(`dist/schemas/${name}.schema.json`, `${JSON.stringify(jsonSchema, null, 2)}\n`)
}
writeFileSync(STAMP_FILE, stamp)
