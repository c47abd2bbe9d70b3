import { existsSync } from 'node:fs'
import { mkdir, readdir, symlink } from 'node:fs/promises'
import path from 'node:path'

/** Replaces each PATH folder that holds a hidden command by a folder of links to everything else in it. */
export async function pathWithout(hidden: string[], searchPath: string[], shadowRoot: string): Promise<string[]> {
  return Promise.all(
    searchPath.map(async (dir, index) => {
      if (!hidden.some((name) => existsSync(path.join(dir, name)))) return dir
      const shadow = path.join(shadowRoot, String(index))
      await mkdir(shadow, { recursive: true })
      const kept = (await readdir(dir)).filter((name) => !hidden.includes(name))
      await Promise.all(kept.map((name) => symlink(path.join(dir, name), path.join(shadow, name))))
      return shadow
    }),
  )
}
