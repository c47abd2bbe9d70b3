import { qaBench } from '../dist/src/plugin/index.js'

// With no tests of its own and no filter, a run never starts a judge, a gate or an upload.
export default { plugins: [qaBench()], test: { include: [] } }
