import { expect, test } from 'vitest'
import { checkDevices } from '../../src/run/devices.js'
import { unsealedHost } from '../support/host.js'
import { agents, createProject, evalFiles, temporaryFolder } from '../support/project.js'

/** A stand-in that lists the given lines for Android, and nothing for iOS. */
const maestro = (devices, hierarchy = 'echo {}') => `#!/bin/sh
case "$*" in
  '--no-ansi list-devices --platform android') printf 'Local Devices\\n${devices}\\n' ;;
  '--no-ansi list-devices --platform ios') printf 'Local Devices\\nNo devices found\\n' ;;
  *hierarchy) ${hierarchy} ;;
  *) exit 2 ;;
esac
`
const PIXEL = 'Android\\n  pixel_6   android-34'

async function problemWith(script, disablePreflight = false) {
  const host = unsealedHost(script && { '.maestro/bin/maestro': script })
  const { lackedDevices } = await checkDevices(host, [{ requires: ['device:android'] }], {
    settings: { disablePreflight },
  })
  return lackedDevices.get('device:android')
}

test.concurrent.each([
  ['no Maestro', undefined, 'Maestro is neither on the PATH nor in ~/.maestro/bin'],
  ['a broken Maestro', '#!/bin/sh\necho no Java >&2; exit 1', '"maestro list-devices" failed: no Java'],
  ['no device', maestro('No devices found'), 'Maestro lists none'],
  [
    'an emulator that is off',
    maestro(PIXEL, 'echo start one >&2; exit 1'),
    'Maestro cannot read the screen of any: start one',
  ],
])('%s is named as the reason', async (_name, script, reason) => {
  expect(await problemWith(script)).toBe(`it needs a live android device, but ${reason}`)
})

test('several running devices will do, and the check can be switched off', async () => {
  expect(await problemWith(maestro(PIXEL, 'echo Multiple devices connected. >&2; exit 1'))).toBeUndefined()
  expect(await problemWith(undefined, true)).toBeUndefined()
})

test('a missing device blocks every agent, a gap in the simulator leaves no score, and the run succeeds', async () => {
  const needing = (need) => ({ fixture: { qaBench: { requires: [need] } } })
  const asksForFingerprint = `import { expect, test } from 'vitest'
    const post = (path, body) => fetch(process.env.DEVICE_URL + path, { method: 'POST', body: JSON.stringify(body) })
    test('a', { timeout: 100_000 }, async () => {
      const alwaysMatch = { platformName: 'Android', 'appium:automationName': 'UiAutomator2' }
      const { value } = await (await post('/session', { capabilities: { alwaysMatch } })).json()
      expect((await post('/session/' + value.sessionId + '/execute/sync', { script: 'mobile: fingerprint' })).ok).toBe(true)
    })`
  const project = createProject({
    ...evalFiles('android', needing('device:android')),
    ...evalFiles('ios', needing('device:iOS')),
    ...evalFiles('gap', {
      fixture: { qaBench: { app: 'ferry' } },
      body: `await agent.run()\nawait grade(qa.testsCatchBugs({ runner: 'vitest' }))`,
      files: {
        // In a test, Vite's own BASE_URL hides ours.
        'project/vitest.config.js': 'export default { test: { env: { DEVICE_URL: process.env.BASE_URL } } }',
        'key/reference/a.test.js': asksForFingerprint,
      },
    }),
  })
  project.copyBundled('fixtures/apps/ferry')
  const PATH = `${temporaryFolder({ maestro: maestro(PIXEL) })}:${process.env.PATH}`
  const bot = agents({ bot: 'maestro hierarchy && echo done > ANSWER.txt' })
  const run = await project.runEvals({ ...bot, BENCHMARK_AGENTS: 'reference,bot', PATH })

  expect(run.exitCode, run.all).toBe(0)
  expect(['reference', 'bot'].map((agent) => project.trial('android', agent).result)).toEqual(['pass', 'pass'])
  expect(['reference', 'bot'].map((agent) => project.trial('ios', agent).result)).toEqual(['blocked', 'blocked'])
  expect(project.trial('gap', 'reference')).toMatchObject({
    result: 'unscored',
    score: null,
    failureTaxonomy: ['simulator-gap'],
    reason: 'the simulated device lacks the command mobile: fingerprint',
  })
})
