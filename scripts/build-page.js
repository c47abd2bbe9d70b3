// Bundles the script and the style that every report.html holds, into dist/page/.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { build } from 'rolldown'

const CLIENT = 'reporters/html/client'
const LICENCES = { 'chart.js': 'LICENSE.md', '@kurkle/color': 'LICENSE' }

function noticeOf([name, file]) {
  const { version } = JSON.parse(readFileSync(`node_modules/${name}/package.json`, 'utf8'))
  return `/*! ${name} ${version}\n\n${readFileSync(`node_modules/${name}/${file}`, 'utf8').trim()}\n*/\n`
}

export async function buildPage() {
  const { output } = await build({ input: `${CLIENT}/main.ts`, write: false, output: { format: 'iife', minify: true } })
  const script = Object.entries(LICENCES).map(noticeOf).join('') + output[0].code
  if (/<\/script|<!--/i.test(script)) throw new Error('The bundle holds text that would end its <script> element.')
  mkdirSync('dist/page')
  writeFileSync('dist/page/page.js', script)
  copyFileSync(`${CLIENT}/page.css`, 'dist/page/page.css')
}
