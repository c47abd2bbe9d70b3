import { hostname } from 'node:os'
import { expect, onTestFinished, test } from 'vitest'
import { releaseLeftovers } from '../../src/run/leftovers.js'
import { answerAt } from '../../src/sandbox/lifeline.js'
import { leftoversIn } from '../../src/vendors/leases.js'
import { fakeDocker } from '../stand-ins/docker.js'
import { settingsWith } from '../support/hosted-hunt.js'
import { temporaryFolder } from '../support/project.js'

function lease(digit, more = {}) {
  const tag = `qa-bench-${String(digit).repeat(16)}`
  const holder = { machine: hostname(), lifeline: '/nowhere', takenAt: new Date().toISOString() }
  return { [`results/.leases/${tag}.json`]: { vendor: 'docker', tag, account: 'another', ...holder, ...more } }
}

test('what a living run holds is left alone, here or on another machine', async () => {
  const lifeline = `${temporaryFolder()}/alive`
  onTestFinished(await answerAt(lifeline))
  const files = {
    ...{ ...lease(1), ...lease(2, { lifeline }), ...lease(3, { machine: 'elsewhere' }) },
    ...lease(4, { machine: 'elsewhere', takenAt: '2020-01-01T00:00:00Z' }),
    ...{ ...lease(5, { tag: 'production' }), 'results/.leases/notes.txt': 'Not a lease.' },
  }
  const leftovers = await leftoversIn(settingsWith({}, files).hosting.leases)
  expect(leftovers.map(({ tag }) => tag.at(-1))).toEqual(['1', '4'])
})

test('a release with another key or without one is not called done', async () => {
  const { root, config, hosting } = settingsWith(fakeDocker().env, { ...lease(1), ...lease(2, { vendor: 'e2b' }) })
  expect(await releaseLeftovers(root, config, hosting)).toEqual([
    expect.stringMatching(/key or endpoint has changed.*check that it is gone: Compose project/),
    expect.stringMatching(/may still be running: E2B sandbox.*needs a key in E2B_API_KEY.*2222\.json is deleted/),
  ])
})
