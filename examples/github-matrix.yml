# Copy to .github/workflows/. "Re-run failed jobs" resumes a shard from the results that it uploaded.
name: QA benchmark
on: workflow_dispatch
permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      BENCHMARK_AGENTS: codex
      BENCHMARK_RUN_ID: shard-${{ matrix.shard }}
      SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: npm ci && npm install --global @openai/codex
      - name: Install the sandbox
        run: |
          sudo apt-get update && sudo apt-get install -y bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - if: github.run_attempt != '1'
        continue-on-error: true
        uses: actions/download-artifact@v4
        with:
          name: ${{ env.BENCHMARK_RUN_ID }}
      - run: '[ ! -f "$BENCHMARK_RUN_ID.tar" ] || tar -xf "$BENCHMARK_RUN_ID.tar"'
      - run: npx vitest run evals --shard "$SHARD"
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      # An upload refuses file names that an agent may well choose, such as one with a colon.
      - if: always()
        run: tar -cf "$BENCHMARK_RUN_ID.tar" --exclude "results/$BENCHMARK_RUN_ID/.lock-*" "results/$BENCHMARK_RUN_ID"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: ${{ env.BENCHMARK_RUN_ID }}
          path: ${{ env.BENCHMARK_RUN_ID }}.tar
          overwrite: true

  merge:
    needs: shard
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: npm ci
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          merge-multiple: true
      - run: for shard in shard-*.tar; do tar -xf "$shard"; done
      # A shard has only some of a baseline's evals, so gates belong here.
      - run: npx qa-bench merge results/shard-* --out merged
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: merged
          path: merged
          overwrite: true
