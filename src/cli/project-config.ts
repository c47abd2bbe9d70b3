import { createVitest } from 'vitest/node'
import { type Config, loadConfig } from '../config/load.js'
import { FLAGS_VARIABLE } from '../config/sources.js'
import { attachmentOf } from '../plugin/attach.js'

/** The settings that a run would have here, with the options of `qaBench()`. Outside a project there are only variables. */
export async function projectConfig(
  cwd: string,
  flags: Record<string, string | undefined> = {},
): Promise<{ root: string; config: Config; hasPlugin: boolean }> {
  const vitest = await createVitest('test', { root: cwd, watch: false })
  const attachment = attachmentOf(vitest)
  const { root, options } = attachment ?? { root: cwd, options: {} }
  await vitest.close()
  const config = loadConfig(root, options, { ...process.env, [FLAGS_VARIABLE]: JSON.stringify(flags) })
  return { root, config, hasPlugin: attachment !== undefined }
}
