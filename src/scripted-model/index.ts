export { type RecordedRequest, type ScriptedModel, type ScriptedModelOptions, startScriptedModel } from './server.js'
export { stepsThatSolve } from './solve.js'
export { PROBE_STEPS, type Step, stepsSchema } from './steps.js'
export type { Tally, Totals } from './usage.js'
