// Runs the smoke suite with the two free agents, then says how to add a real one.
import { spawnSync } from 'node:child_process'

const smokeRun = ['bin/qa-bench.js', 'run', '--fixtures', 'suite:qa-smoke', '--agent', 'reference,noop']
const { status } = spawnSync(process.execPath, [...smokeRun, ...process.argv.slice(2)], { stdio: 'inherit' })
process.exitCode = status ?? 1

if (status === 0) {
  console.log(`"reference" plays a known good solution and "noop" does nothing. To add a real agent, name a CLI that you are logged in to:

  BENCHMARK_AGENTS=codex npx qa-bench doctor    # checks it, for a few cents
  BENCHMARK_AGENTS=codex npx vitest run evals

Built in: codex, claude, gemini, opencode, cursor, supatest, mimocode and openai. Any other is a shell command in .env:

  BENCHMARK_AGENTS=my-bot
  BENCHMARK_MY_BOT_CMD=my-bot --prompt-file {prompt_file}

docs/agents.md has the details.`)
}
