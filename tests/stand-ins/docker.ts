// The docker command, as far as the harness uses it. "up" runs the project's server.mjs, and "run <name>" its <name>.mjs.
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { onTestFinished } from 'vitest'
import { temporaryFolder, writeFiles } from '../support/project.js'

const SCRIPT = `#!${process.execPath}
const { spawn, spawnSync } = require('node:child_process')
const fs = require('node:fs')
const args = process.argv.slice(2)
const running = __dirname + '/running/' + args[args.indexOf('--project-name') + 1]
const verb = args[0] === 'version' ? 'engine' : args.find((word) => /^(version|run|up|down)$/.test(word))
fs.appendFileSync(__dirname + '/calls', verb + '\\n')
const failure = __dirname + '/fail-' + verb
const failuresLeft = fs.existsSync(failure) ? Number(fs.readFileSync(failure)) : 0
if (verb === 'up') {
  const server = spawn(process.execPath, ['server.mjs'], { detached: true, stdio: 'ignore' })
  fs.writeFileSync(running, String(server.pid))
  server.unref()
}
if (failuresLeft > 0) {
  fs.writeFileSync(failure, String(failuresLeft - 1))
  console.error('Error response from daemon: scripted failure of ' + verb)
  process.exit(1)
}
if (verb === 'run') process.exit(spawnSync(process.execPath, [args.at(-1) + '.mjs'], { stdio: 'inherit' }).status)
if (verb === 'down' && fs.existsSync(running)) {
  process.kill(Number(fs.readFileSync(running)))
  fs.rmSync(running)
}
`

export function fakeDocker() {
  const dir = temporaryFolder({ docker: SCRIPT, calls: '', 'running/.keep': '' })
  const running = () => (existsSync(dir) ? readdirSync(`${dir}/running`).filter((name) => name !== '.keep') : [])
  const stopped = new Set()
  const stop = (project) => {
    if (!running().includes(project) || stopped.has(project)) return
    stopped.add(project)
    process.kill(Number(readFileSync(`${dir}/running/${project}`)))
  }
  onTestFinished(() => running().forEach(stop))
  return {
    env: { PATH: `${dir}:${process.env.PATH}`, DOCKER_HOST: `unix://${dir}/no-engine.sock` },
    running,
    stop,
    calls: () => readFileSync(`${dir}/calls`, 'utf8').split('\n').filter(Boolean),
    /** `engine`, `version`, `run`, `up` or `down`. */
    fail: (verb, times = 1) => writeFiles(dir, { [`fail-${verb}`]: String(times) }),
  }
}
