import { existsSync, readdirSync } from 'node:fs'
import path from 'node:path'
import fs from 'fs-extra'
import { globSync } from 'tinyglobby'
import { loadConfig } from '../../src/config/load.js'
import { appUrlIn } from '../../src/hunt/brief.js'
import { hostingOf } from '../../src/vendors/hosting.js'
import { temporaryFolder } from './project.js'
import { reportOf, tinyAreas } from './tiny-hunt.js'

/** The kiosk with labels, as an app that runs only with Compose. Its page shows what it was seeded with. */
export function composeKiosk() {
  return {
    ...tinyAreas(),
    'fixtures/apps/kiosk/app.json': { compose: { seeds: ['seed'] } },
    'fixtures/apps/kiosk/source/compose.yaml': `services:
  web: { image: kiosk, ports: ["\${ADDRESS}:\${PORT}:80"] }
  seed: { image: kiosk, profiles: [seed], environment: [ACCOUNTS] }
`,
    'fixtures/apps/kiosk/source/seed.mjs': `#!/usr/bin/env node
import { appendFileSync } from 'node:fs'
appendFileSync('clerks', JSON.parse(process.env.ACCOUNTS)[0].username)
`,
    'fixtures/apps/kiosk/source/server.mjs': `import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
const page = 'Two teas cost 5 ' + process.env.CURRENCY + ', says ' + readFileSync('clerks')
createServer((_, response) => response.end(page)).listen(process.env.PORT, '127.0.0.1')
`,
  }
}

export const PAGE = 'Two teas cost 5 EUR, says clerk'

/** What an agent at a vendor files: it is the true label only if the app in its brief can be reached. */
export async function findingFrom({ prompt }) {
  const page = await (await fetch(appUrlIn(prompt))).text()
  return reportOf(page === PAGE ? 'The price is added' : page)
}

export function leasesIn(root) {
  const dir = path.join(root, 'results', '.leases')
  return existsSync(dir) ? readdirSync(dir) : []
}

export function allStoredBy({ root }) {
  const files = globSync('results/**', { cwd: root, dot: true, absolute: true })
  return files.map((file) => fs.readFileSync(file, 'utf8')).join('\n')
}

/** The settings of a run, for tests that use its parts without Vitest. */
export function settingsWith(env, files = {}) {
  const root = temporaryFolder(files)
  const config = loadConfig(root, { retryDelaySeconds: 0.001 }, { PATH: process.env.PATH, ...env })
  return { root, config, hosting: hostingOf(config, temporaryFolder()) }
}
