import { createRequire } from 'node:module'
import path from 'node:path'
import { compiledScript, packageRoot } from '../paths.js'
import type { Host } from '../sandbox/host.js'
import { installOf } from '../sandbox/installs.js'

export const DEVICE_SCRIPT: string = compiledScript('apps/device/main.js')

const LIBRARIES = ['@xmldom/xmldom', 'css-what', 'fontoxpath', 'xpath', 'zod']

/** What the simulator's sandbox must show. Its libraries may be linked from outside this package's node_modules. */
export function deviceInstall(host: Host): string[] {
  const scripts = [DEVICE_SCRIPT, ...LIBRARIES.map((name) => createRequire(DEVICE_SCRIPT).resolve(name))]
  return [
    path.dirname(DEVICE_SCRIPT),
    ...['package.json', 'node_modules'].map((name) => path.join(packageRoot, name)),
    ...scripts.flatMap((script) => installOf(script, host)),
  ]
}
