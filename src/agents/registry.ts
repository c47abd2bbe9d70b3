import { claude } from './adapters/claude.js'
import { codex } from './adapters/codex.js'
import { crawler } from './adapters/crawler.js'
import { cursor } from './adapters/cursor.js'
import { devin } from './adapters/devin.js'
import { gemini } from './adapters/gemini.js'
import { mimocode } from './adapters/mimocode.js'
import { mo } from './adapters/mo.js'
import { openai } from './adapters/openai.js'
import { opencode } from './adapters/opencode.js'
import { supatest } from './adapters/supatest.js'
import type { AnyAdapter } from './service.js'

export const BUILT_IN_ADAPTERS: readonly AnyAdapter[] = [
  codex,
  claude,
  gemini,
  opencode,
  cursor,
  supatest,
  mimocode,
  openai,
  crawler,
  devin,
  mo,
]
