import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: { dir: 'tests/slow', include: ['*.slow.ts'], testTimeout: 900_000, fileParallelism: false },
})
