// Runs the smoke suite with the two free agents, then says how to add a real one.
import { spawnSync } from 'node:child_process'

const smokeRun = ['bin/qa-bench.js', 'run', '--fixtures', 'suite:qa-smoke', '--agent', 'reference,noop']
const { status } = spawnSync(process.execPath, [...smokeRun, ...process.argv.slice(2)], { stdio: 'inherit' })
process.exitCode = status ?? 1

if (status === 0) {
  console.log(`"reference" plays a known good solution and "noop" does nothing. To add a real agent, put this in .env:

  BENCHMARK_AGENTS=my-bot
  BENCHMARK_MY_BOT_CMD=my-bot --prompt-file {prompt_file}
  BENCHMARK_MY_BOT_ENV=MY_BOT_API_KEY
  MY_BOT_API_KEY=...

Then run: npx vitest run evals
docs/agents.md lists the placeholders, and has a command for Codex.`)
}
