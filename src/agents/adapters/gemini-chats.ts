import { z } from 'zod'
import { parseObject } from '../../json-file.js'
import { linesOf } from '../lines.js'
import { NO_TOKENS, sumTokens, type Tokens, tokenCount } from './cli-usage.js'
import { filesUnder } from './session-files.js'

const MOST_REPLIES = 50_000

const countsSchema = z.object({ total: tokenCount, input: tokenCount, output: tokenCount, cached: tokenCount })
const replySchema = z.object({ id: z.string().max(200), tokens: countsSchema })

/** Its input includes the cache. Its output leaves out the thoughts, which only the total holds. */
export function geminiTokens({ total, input, output, cached }: z.infer<typeof countsSchema>): Tokens {
  return {
    ...NO_TOKENS,
    inputTokens: Math.max(0, input - cached),
    cachedInputTokens: cached,
    outputTokens: Math.max(output, total - input),
  }
}

/** The tokens in Gemini CLI's session files, which are all that a kill leaves. A reply is saved anew on each change. */
export async function readChats(home: string): Promise<Tokens> {
  const replies = new Map<string, Tokens>()
  for (const file of await filesUnder(home, '.gemini/tmp')) {
    if (!/\/chats\/.*\.jsonl$/.test(file.slice(home.length))) continue
    for await (const line of linesOf(file)) {
      const reply = replySchema.safeParse(parseObject(line)).data
      if (reply && replies.size < MOST_REPLIES) replies.set(reply.id, geminiTokens(reply.tokens))
    }
  }
  return sumTokens(replies.values())
}
