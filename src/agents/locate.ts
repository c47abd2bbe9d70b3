import { existsSync, realpathSync } from 'node:fs'
import path from 'node:path'
import type { Fixture } from '../catalog/fixture.js'
import { variableName } from '../config/schema.js'
import { InputError } from '../errors.js'
import { expandHome, isInside } from '../paths.js'
import type { Host } from '../sandbox/host.js'
import { findProgram, installOf } from '../sandbox/installs.js'
import { realPaths } from '../sandbox/mounts.js'
import { invocationsIn } from '../sandbox/shell-commands.js'
import type { CommandAgent } from './agent.js'
import { shellQuote } from './command-template.js'
import type { AnyAdapter } from './service.js'

const CERTIFICATE_VARIABLE = /_CA_|^SSL_CERT_/

/** Checks that the programs in an agent's command exist, and notes what the sandbox must show for them to start. */
export function locateAgent(
  agent: CommandAgent,
  adapter: AnyAdapter | undefined,
  host: Host,
  userPath: string[],
  fixtures: Fixture[],
): CommandAgent {
  const setting = variableName(agent.template === undefined ? 'binary' : 'cmd', agent.family)
  const install = adapter?.installHint ? `Install it (${adapter.installHint})` : 'Install it'
  const reject = (problem: string): never => {
    throw new InputError(`The agent "${agent.name}" cannot start: ${problem}`)
  }
  const binary = agent.binary?.includes('/')
    ? path.resolve(host.projectRoot, expandHome(agent.binary, host.home))
    : agent.binary
  const workspaces = fixtures.flatMap(({ projectDir, templateDir }) => [projectDir, templateDir ?? projectDir])
  const linkedCommands: Record<string, string> = {}

  function findOnPath(name: string, essential: boolean): string | undefined {
    const onAgentPath = findProgram(name, host.path)
    if (onAgentPath) return onAgentPath
    const inProject = findProgram(name, [
      ...userPath.filter((dir) => isInside(dir, host.projectRoot)),
      path.join(host.projectRoot, 'node_modules', '.bin'),
    ])
    if (inProject) linkedCommands[name] = inProject
    else if (essential) reject(`"${name}" is not on the PATH. ${install}, or give its full path in ${setting}.`)
    return inProject
  }

  function findFile(written: string, essential: boolean): string | undefined {
    const file = expandHome(written, host.home)
    if (/[{$*]/.test(file)) return undefined
    if (path.isAbsolute(file)) {
      if (!existsSync(file)) return essential ? reject(`${file} does not exist. Check ${setting}.`) : undefined
      const isHidden = realPaths(host.forbidden).some((hidden) => isInside(realpathSync(file), hidden))
      if (isHidden && host.seal.kind === 'bwrap')
        reject(`${file} is among the files that agents may not read. Move it.`)
      return file
    }
    if (!essential || workspaces.some((dir) => existsSync(path.join(dir, file)))) return undefined
    const inCheckout = path.join(host.projectRoot, file)
    const advice = existsSync(inCheckout) ? `write ${inCheckout}` : 'give its full path'
    return reject(`${file} is not in the workspace, where the command runs. In ${setting}, ${advice}.`)
  }

  const line = (agent.template ?? '{binary}').replaceAll('{binary}', () => shellQuote(binary ?? ''))
  const files = invocationsIn(line, { ...agent.variables, HOME: host.home }).flatMap(
    ({ program, script, essential }) => {
      const executable = /[/{]/.test(program) ? findFile(program, essential) : findOnPath(program, essential)
      if (executable && !findProgram(executable, []))
        reject(`${executable} is not executable. Run: chmod +x ${executable}`)
      return [executable, script && findFile(script, essential && !/\bcd\s/.test(line))]
    },
  )
  const certificates = Object.entries(agent.variables).filter(([name]) => CERTIFICATE_VARIABLE.test(name))
  const readable = [
    ...[...files, ...(adapter?.scripts ?? [])].flatMap((file) => (file ? installOf(file, host) : [])),
    ...(adapter?.scripts ?? []),
    ...certificates.map(([, file]) => file).filter((file) => path.isAbsolute(file)),
  ]
  const launched = agent.template === undefined ? files[0] : binary
  return {
    ...agent,
    binary: launched,
    readable: [...new Set(readable)].filter((file) => existsSync(file)),
    linkedCommands,
  }
}
