import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: { dir: 'tests/slow/e2e', include: ['*.slow.ts'], testTimeout: 180_000, hookTimeout: 180_000, maxWorkers: 3 },
})
