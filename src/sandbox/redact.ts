import { PassThrough, Transform } from 'node:stream'
import { escapeRegExp } from '../text.js'

const MASK = '[redacted]'

/** Replaces secrets, also as they look inside JSON or a URL. It works on bytes, so binary content survives. */
export class Redactor {
  private readonly forms: string[]
  private readonly pattern: RegExp

  constructor(secrets: readonly string[]) {
    const forms = secrets.flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)])
    this.forms = [...new Set(forms)]
      .map((form) => Buffer.from(form).toString('latin1'))
      .sort((a, b) => b.length - a.length)
    this.pattern = new RegExp(this.forms.map(escapeRegExp).join('|') || '(?!)', 'g')
  }

  bytes(content: Buffer): Buffer {
    return this.forms.length === 0
      ? content
      : Buffer.from(content.toString('latin1').replace(this.pattern, MASK), 'latin1')
  }

  text(content: string): string {
    return this.bytes(Buffer.from(content)).toString()
  }

  /** Holds back only what could be the start of a secret, so output still reaches the disk as it comes. */
  stream(): Transform {
    if (this.forms.length === 0) return new PassThrough()
    let held = ''
    const release = (length: number): Buffer => {
      const ready = Buffer.from(held.slice(0, length), 'latin1')
      held = held.slice(length)
      return this.bytes(ready)
    }
    return new Transform({
      transform: (chunk: Buffer, _encoding, done) => {
        held += chunk.toString('latin1')
        done(null, release(this.settledLength(held)))
      },
      flush: (done) => done(null, release(held.length)),
    })
  }

  /** How much of the text no later bytes can change. */
  private settledLength(text: string): number {
    let end = this.unfinishedSecretAt(text, 0)
    for (const match of text.matchAll(this.pattern)) {
      if (match.index >= end) break
      const matchEnd = match.index + match[0].length
      if (matchEnd > end) end = this.unfinishedSecretAt(text, matchEnd)
    }
    return end
  }

  private unfinishedSecretAt(text: string, from: number): number {
    const longest = this.forms[0]?.length ?? 0
    for (let start = Math.max(from, text.length - longest + 1); start < text.length; start++) {
      const tail = text.slice(start)
      if (this.forms.some((form) => form.length > tail.length && form.startsWith(tail))) return start
    }
    return text.length
  }
}
