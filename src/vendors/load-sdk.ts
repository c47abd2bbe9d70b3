import { hasCode, InputError } from '../errors.js'
import { installCommand } from '../workspace/dependencies.js'

/** A vendor's SDK is an optional peer. `setting` is what asked for it. */
export async function loadSdk<Sdk>(load: () => Promise<Sdk>, name: string, setting: string): Promise<Sdk> {
  try {
    return await load()
  } catch (error) {
    if (!hasCode(error, 'ERR_MODULE_NOT_FOUND')) throw error
    throw new InputError(`${setting} needs the package ${name}. Run: ${installCommand([name])}`)
  }
}
