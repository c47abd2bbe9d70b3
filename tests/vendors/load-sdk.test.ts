import { expect, test } from 'vitest'
import { loadSdk } from '../../src/vendors/load-sdk.js'

test('an SDK that is not installed is named with its install command', async () => {
  const name = 'not-installed-sdk'
  await expect(loadSdk(() => import(name), name, 'SOME_SETTING')).rejects.toThrow(
    'SOME_SETTING needs the package not-installed-sdk. Run: npm install --save-dev not-installed-sdk',
  )
})
