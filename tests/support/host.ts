import path from 'node:path'
import { checkout, temporaryFolder } from './project.js'

/** A machine without a sandbox, whose HOME holds the given files. */
export function unsealedHost(homeFiles = {}) {
  return {
    seal: { kind: 'none', reason: 'a test' },
    projectRoot: checkout,
    scratchDir: temporaryFolder(),
    home: temporaryFolder(homeFiles),
    path: [path.dirname(process.execPath)],
    variables: {},
    readable: [],
    veiled: [],
    forbidden: [],
  }
}
