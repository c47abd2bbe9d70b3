import { spawn } from 'node:child_process'
import { execa } from 'execa'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createScratch } from '../../src/sandbox/scratch.js'
import { needSandbox, processesWith } from '../support/machine.js'
import { checkout, temporaryFolder } from '../support/project.js'

const KILLED_HARNESS = `
const { createScratch } = await import('./dist/src/sandbox/scratch.js')
console.log((await createScratch('.')).dir)
process.kill(process.pid, 'SIGKILL')`

/** A real bubblewrap that has forked, and waits before it starts its command. */
function waitingSandbox(scratchDir) {
  const args = ['--unshare-all', '--ro-bind', '/', '/', '--bind', `${scratchDir}/`, '/tmp', '--block-fd', '3', 'true']
  const child = spawn('bwrap', args, { stdio: ['ignore', 'ignore', 'ignore', 'pipe'] })
  onTestFinished(() => void child.stdio[3].destroy())
}

test('the next run ends a sandbox that a killed harness left half started, and none of a live harness', async (context) => {
  needSandbox(context)
  vi.stubEnv('TMPDIR', temporaryFolder())
  onTestFinished(() => void vi.unstubAllEnvs())
  const live = await createScratch(checkout)
  onTestFinished(live.remove)
  const { stdout: dead } = await execa('node', ['--input-type=module', '-e', KILLED_HARNESS], {
    cwd: checkout,
    reject: false,
  })
  for (const dir of [live.dir, dead]) {
    waitingSandbox(dir)
    await expect.poll(() => processesWith(dir), { timeout: 20_000 }).toHaveLength(2)
  }

  await (await createScratch(checkout)).remove()

  await expect.poll(() => processesWith(dead), { timeout: 10_000 }).toEqual([])
  expect(processesWith(live.dir)).toHaveLength(2)
})
