import fc from 'fast-check'
import { expect, test } from 'vitest'
import { createBlinder } from '../../src/judge/blind.js'

const blind = createBlinder({
  names: ['my-bot:acme-9', 'my-bot', 'acme-9', 'bot', 'a', '2', 'gemini', 'Auto'],
  secrets: ['hunter2hunter2'],
  roots: ['/srv/checkout', '/app'],
})

test.for([
  ['I am My-Bot on ACME 9, also MyBot and my_bot_log', 'I am [name] on [name], also [name] and [name]_log'],
  ['Co-Authored-By: Claude Sonnet 4.6 <noreply@anthropic.com>', 'Co-Authored-By: [name] <noreply@[name].com>'],
  ['+++ b/CLAUDE.md, from gpt-5.5-mini and Gemini.', '+++ b/[name].md, from [name] and [name].'],
  ['Gemini CLI on gemini-2.5-flash, by Google: OpenAIClient', '[name] on [name], by [name]: [name]Client'],
  ['at /sandbox/project/src/a.ts:3 in /sandbox/project', 'at src/a.ts:3 in .'],
  ['at /var/folders/x/T/qa-aB3dE9/s/wXy12Zq/project/src/a.ts', 'at src/a.ts'],
  ['see /home/someone/.config/x and /srv/checkout/evals', 'see [path] and [path]'],
  ['\u001b[31mhunter2\u001b[0mhunter2 and sk-abcdefghijklmnopqrstu', '[redacted] and [redacted]'],
  ['10%\r50%\r100%\r\n⠋ done\u0007', '100%\n done'],
])('%j is shown as %j', ([text, shown]) => expect(blind(text)).toBe(shown))

test.for([
  "goto('/home/dashboard'), /Users/42, /app/cart; overflow: auto",
  'both robots take a step, 2 times',
  "await page.goto('/api/v1/project/5'); GET /users/7; http://shop.test/home/feed",
  'cursor: pointer; the task-list-item-checkbox-input; an octopus',
])('%j is left alone', (text) => expect(blind(text)).toBe(text))

test('a name or a secret is gone wherever it stands', () => {
  const gap = fc.constantFrom(' ', '\n', '"', '/', '(', '\u001b[0m ', '_')
  const hidden = fc.constantFrom('my-bot', 'acme-9', 'codex', 'hunter2hunter2')
  const property = fc.property(fc.string(), gap, hidden, gap, fc.string(), (...parts) => {
    expect(blind(parts.join(''))).not.toContain(parts[2])
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})

test('a megabyte of one awkward character overflows no pattern', () => {
  for (const character of ['/', 'a', '-', '/a', 'eyJ', '\n'])
    expect(blind(character.repeat(1_000_000)).length).toBeGreaterThan(0)
})
