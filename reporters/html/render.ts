import { createHash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import path from 'node:path'
import { packageRoot } from '../../src/paths.js'
import { type Report, trialsOf } from '../../src/store/report-schema.js'
import { readableJson } from './excerpt.js'
import { overviewOf } from './overview.js'
import { type CaseFilesOf, packTrials } from './packs.js'
import { DATA_ID, packId } from './page-data.js'

/** One page that needs no other file. Text from a run is in it only as data, never as markup. */
export async function renderHtml(report: Report, filesOf: CaseFilesOf): Promise<string> {
  const trials = trialsOf(report)
  const [script, style, packs] = await Promise.all([asset('page.js'), asset('page.css'), packTrials(trials, filesOf)])
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(style)}`,
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ]
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>QA benchmark</title>
<style>${style}</style>
</head>
<body>
<noscript>This report needs JavaScript. scores.md in the run's folder has its tables.</noscript>
<script type="application/json" id="${DATA_ID}">${readableJson(overviewOf(report, trials)).replaceAll('<', '\\u003c')}</script>
${packs.map((pack, index) => `<script type="application/gzip" id="${packId(index)}">${pack}</script>`).join('\n')}
<script>${script}</script>
</body>
</html>
`
}

/** As a browser reads it, with LF line ends, or its hash would not match. */
async function asset(name: string): Promise<string> {
  return (await readFile(path.join(packageRoot, 'dist', 'page', name), 'utf8')).replace(/\r\n?/g, '\n')
}

function hashOf(content: string): string {
  return `'sha256-${createHash('sha256').update(content).digest('base64')}'`
}
