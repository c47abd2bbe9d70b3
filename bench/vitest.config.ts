import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['bench/*.bench.ts'],
    testTimeout: 1_200_000,
    hookTimeout: 300_000,
    fileParallelism: false,
    disableConsoleIntercept: true,
  },
})
