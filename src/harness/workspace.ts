import { mkdir, readFile, writeFile } from 'node:fs/promises'
import path from 'node:path'
import type { z } from 'zod'
import { hasCode } from '../errors.js'
import { parseJson } from '../grading/checks/states-facts.js'
import { isInside } from '../paths.js'
import { decode } from '../text.js'

/** The trial's project folder: before `agent.run()` what the agent will get, and afterwards what it left. */
export interface Workspace {
  readonly dir: string
  /** Undefined when there is no such file. */
  read(file: string): Promise<string | undefined>
  /** Undefined when the file is missing, is not JSON or does not fit the schema. */
  readJson<Schema extends z.ZodType>(file: string, schema: Schema): Promise<z.output<Schema> | undefined>
  /** For adjusting the workspace before `agent.run()`. */
  write(file: string, content: string): Promise<void>
}

export function workspaceAt(dir: string): Workspace {
  function resolve(file: string): string {
    const absolute = path.resolve(dir, file)
    if (!isInside(absolute, dir)) throw new RangeError(`"${file}" is outside the workspace`)
    return absolute
  }

  async function read(file: string): Promise<string | undefined> {
    try {
      return decode(await readFile(resolve(file)))
    } catch (error) {
      if (hasCode(error, 'ENOENT', 'EISDIR', 'ENOTDIR')) return undefined
      throw error
    }
  }

  return {
    dir,
    read,
    async readJson(file, schema) {
      const content = parseJson((await read(file)) ?? '')
      return content === undefined ? undefined : schema.safeParse(content).data
    },
    async write(file, content) {
      await mkdir(path.dirname(resolve(file)), { recursive: true })
      await writeFile(resolve(file), content)
    },
  }
}
