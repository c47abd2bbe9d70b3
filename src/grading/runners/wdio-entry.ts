// Gives each spec and capability a WebdriverIO worker, one at a time, as `wdio run` does.
// Loading the CLI itself would nearly double the CPU time of every run.
// Copied into sandboxes as a single file. Usage: wdio-entry.js <config> <reporter> <specs...>
import { once } from 'node:events'
import { writeSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import type { RunnerEvent } from './events.js'
import type { WorkerMessage } from './wdio-reporter.js'

function send(event: RunnerEvent): void {
  writeSync(3, `${JSON.stringify(event)}\n`)
}

function finish(event: RunnerEvent): never {
  send(event)
  process.exit()
}

// The CLI loads tsx for JavaScript too, which lets a spec import a file without its extension.
const tsx = import.meta.resolve('tsx')
await import(tsx)
process.env.NODE_OPTIONS = `--import ${tsx}`
const { ConfigParser } = await import('@wdio/config/node')
const { default: LocalRunner } = await import('@wdio/local-runner')

const [configFile = '', reporter = '', ...files] = process.argv.slice(2)
/** Laid over the task's config, here and in each worker. */
const args: object = { reporters: [reporter], mochaOpts: { retries: 0 }, autoXvfb: false, updateSnapshots: 'none' }
const parser = new ConfigParser(configFile, args)
await parser.initialize()
const config = parser.getConfig()
const runner = new LocalRunner({} as never, config)
send({ type: 'start' })

async function runWorker(cid: string, caps: WebdriverIO.Capabilities, spec: string): Promise<void> {
  const worker = await runner.run({
    cid,
    command: 'run',
    configFile,
    args,
    caps,
    specs: [spec],
    execArgv: [],
    retries: 0,
  })
  let isComplete = false
  worker.on('message', ({ name, event, content }: WorkerMessage) => {
    if (name === 'error') finish({ type: 'crashed', message: String(content?.message).slice(0, 2000) })
    if (event?.type === 'failed') finish(event)
    if (event?.type === 'end' || content?.hasTests === false) isComplete = true
    else if (event) send(event)
  })
  const [{ exitCode }] = await once(worker, 'exit')
  if (!isComplete || exitCode !== 0) finish({ type: 'crashed', message: `the worker for ${spec} exited early` })
}

function isMeantFor(caps: WebdriverIO.Capabilities, spec: string): boolean {
  const names = (globs: string[]): boolean => ConfigParser.getFilePaths(globs, config.rootDir).flat().includes(spec)
  const { 'wdio:specs': only, 'wdio:exclude': excluded = [] } = caps
  return (!only || names(only.flat())) && !names(excluded)
}

for (const [position, file] of files.entries()) {
  const spec = pathToFileURL(file).href
  for (const [index, caps] of ([parser.getCapabilities()].flat() as WebdriverIO.Capabilities[]).entries()) {
    if (isMeantFor(caps, spec)) await runWorker(`${index}-${position}`, caps, spec)
  }
}
finish({ type: 'end' })
