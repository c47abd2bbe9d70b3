// The `openai` agent. The sandbox shows only this folder and node_modules, so import nothing else of the package.
import { text } from 'node:stream/consumers'
import { parseArgs } from 'node:util'
import { print } from './events.mjs'
import { runLoop } from './loop.mjs'
import { connect, failureOf } from './model.mjs'

/** Raise it when the prompt or the tools change: scores from before and after do not compare. */
const VERSION = '1.0.0'

const { values: flags } = parseArgs({
  options: {
    version: { type: 'boolean' },
    model: { type: 'string', default: '' },
    effort: { type: 'string' },
    'base-url': { type: 'string' },
    'message-file': { type: 'string' },
    'max-iterations': { type: 'string', default: 'Infinity' },
  },
})

if (flags.version) console.log(VERSION)
else {
  const apiKey = process.env.OPENAI_API_KEY
  // The model's commands inherit this environment.
  delete process.env.OPENAI_API_KEY
  try {
    const ask = connect({ apiKey, baseUrl: flags['base-url'], model: flags.model, effort: flags.effort })
    const prompt = await text(process.stdin)
    print({ type: 'end', reason: await runLoop(ask, prompt, Number(flags['max-iterations']), flags['message-file']) })
  } catch (error) {
    print(failureOf(error))
    process.exitCode = 1
  }
}
