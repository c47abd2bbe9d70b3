# Free, and with no model: its results show that the harness works, and say nothing about any agent.
name: Deterministic benchmarks

on: pull_request

permissions:
  contents: read

jobs:
  benchmark:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - run: npm run benchmark
      - run: npm run benchmark:agent
      - run: npm run benchmark:explainability
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: deterministic-proxy
          path: results/benchmarks
