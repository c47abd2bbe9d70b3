import { defineConfig } from 'vitest/config'
import { qaBench } from './dist/src/plugin/index.js'

export default defineConfig({
  plugins: [qaBench()],
  test: {
    include: ['tests/**/*.test.ts'],
    exclude: ['**/node_modules/**', 'tests/store/format-1/**'],
    testTimeout: 180_000,
    hookTimeout: 180_000,
    maxWorkers: 3,
  },
})
