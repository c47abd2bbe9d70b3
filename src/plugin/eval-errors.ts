import { stripVTControlCharacters } from 'node:util'
import type { SerializedError, TestModule } from 'vitest/node'
import { displayPath, isInside, packageRoot } from '../paths.js'

/** Each trial of a broken eval throws the same error, so it is shown once, with the lines that are the user's. */
export function describeErrors(modules: readonly TestModule[], unhandled: readonly SerializedError[]): string[] {
  const ofModules = modules.flatMap((module) => {
    const ofTests = [...module.children.allTests('failed')].flatMap((test) => test.result().errors ?? [])
    const distinct = new Map([...module.errors(), ...ofTests].map((error) => [error.message, error]))
    return [...distinct.values()].flatMap((error) => describeError(`In ${module.relativeModuleId}`, error))
  })
  return [...ofModules, ...unhandled.flatMap((error) => describeError('Unhandled', error))]
}

function describeError(place: string, { name = 'Error', message, stacks = [], cause }: SerializedError): string[] {
  const frames = stacks
    .filter(({ file }) => !isInside(file, `${packageRoot}/dist`))
    .map(({ file, line, column }) => `    at ${displayPath(file)}:${line}:${column}`)
  const text = `${place}: ${name === 'InputError' ? '' : `${name}: `}${message}${cause ? ` (${cause.message})` : ''}`
  return ['', stripVTControlCharacters(text), ...frames]
}
