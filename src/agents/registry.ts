import type { Adapter } from './adapter.js'
import { cursor } from './adapters/cursor.js'
import { mimocode } from './adapters/mimocode.js'
import { openai } from './adapters/openai.js'
import { supatest } from './adapters/supatest.js'

export const BUILT_IN_ADAPTERS: readonly Adapter[] = [cursor, supatest, mimocode, openai]
