# This one costs money, so it is started only by hand. Commands and keys come only from secrets, never from its form.
name: Real agents

on:
  workflow_dispatch:
    inputs:
      agents:
        description: Built-in agents, such as codex:gpt-5.5,claude, or "custom" for the secret AGENT_COMMAND
        required: true
      evals:
        description: Eval ids or suite:<name>
        default: suite:qa-smoke
      modes:
        description: Context modes, or all
        default: all
      repetitions:
        description: Trials per eval, agent and mode
        default: "1"
      max-tokens:
        description: Start no trial once the run has used this many tokens
        default: "20000000"

permissions:
  contents: read

jobs:
  benchmark:
    runs-on: ubuntu-latest
    timeout-minutes: 360
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - name: Let bubblewrap make its namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install the agents
        run: sh -c "$AGENT_INSTALL_COMMAND"
        env:
          AGENT_INSTALL_COMMAND: ${{ secrets.AGENT_INSTALL_COMMAND }}
      - name: Run
        run: npm run benchmark:agent:real -- --context-modes "$MODES"
        env:
          MODES: ${{ inputs.modes }}
          BENCHMARK_AGENTS: ${{ inputs.agents }}
          BENCHMARK_EVAL_IDS: ${{ inputs.evals }}
          BENCHMARK_REPETITIONS: ${{ inputs.repetitions }}
          BENCHMARK_MAX_TOKENS: ${{ inputs.max-tokens }}
          BENCHMARK_SANDBOX: bwrap
          BENCHMARK_CUSTOM_CMD: ${{ secrets.AGENT_COMMAND }}
          BENCHMARK_CUSTOM_ENV: AGENT_API_KEY
          AGENT_API_KEY: ${{ secrets.AGENT_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
      - uses: actions/upload-artifact@v4
        if: ${{ always() }}
        with:
          name: real-agents
          path: |
            results/*/report.html
            results/*/scores.*
            results/*/summary.json
            results/*/run.json
