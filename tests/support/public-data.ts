import path from 'node:path'

/** A copy of data from momentic-ai/qa-bench (MIT), which is not part of this project. */
export const PUBLIC_HUNT_DATA = path.resolve(import.meta.dirname, '../../../shared/data/momentic-qa-bench')
