import { createVitest } from 'vitest/node'
import { type Config, loadConfig } from '../config/load.js'
import { attachmentOf } from '../plugin/attach.js'

/** The settings that a run would have here, with the options of `qaBench()`. Outside a project there are only variables. */
export async function projectConfig(cwd: string): Promise<{ root: string; config: Config }> {
  const vitest = await createVitest('test', { root: cwd, watch: false })
  const { root, options } = attachmentOf(vitest) ?? { root: cwd, options: {} }
  await vitest.close()
  return { root, config: loadConfig(root, options) }
}
