import { once } from 'node:events'
import { createServer } from 'node:net'
import { text } from 'node:stream/consumers'
import { z } from 'zod'
import { messageOf } from '../errors.js'
import { connectWhenAccepting } from './client.js'

const callSchema = z.object({ method: z.string(), args: z.array(z.unknown()) })
const replySchema = z.union([
  z.object({ error: z.string(), code: z.string().optional() }),
  z.object({ result: z.unknown() }),
])

/** Lets workers call an object's async methods, one connection per call. Arguments and results are plain data. */
export async function serveCalls(socketPath: string, target: object): Promise<() => void> {
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    let request = ''
    socket.setEncoding('utf8').on('error', () => socket.destroy())
    socket.on('data', (chunk) => {
      request += chunk
    })
    socket.on('end', async () => socket.end(JSON.stringify(await answer(target, request))))
  })
  await once(server.listen({ path: socketPath, backlog: 4096 }), 'listening')
  return () => void server.close()
}

export function callerOf<Target extends object>(socketPath: string): Target {
  async function call(method: string, args: unknown[]): Promise<unknown> {
    const socket = await connectWhenAccepting(socketPath)
    socket.end(JSON.stringify({ method, args }))
    const reply = replySchema.parse(JSON.parse(await text(socket)))
    if ('error' in reply) throw Object.assign(new Error(reply.error), { code: reply.code })
    return reply.result
  }
  return new Proxy(
    {},
    {
      get:
        (_target, method: string) =>
        (...args: unknown[]) =>
          call(method, args),
    },
  ) as Target
}

async function answer(target: object, request: string): Promise<z.infer<typeof replySchema>> {
  try {
    const { method, args } = callSchema.parse(JSON.parse(request))
    return { result: (await Reflect.get(target, method)(...args)) ?? null }
  } catch (error) {
    return { error: messageOf(error), code: z.object({ code: z.string() }).safeParse(error).data?.code }
  }
}
