import fc from 'fast-check'
import { expect, test } from 'vitest'
import { invocationsIn } from '../../src/sandbox/shell-commands.js'

const describeLine = (line) =>
  invocationsIn(line, { HOME: '/home/user' })
    .map(({ program, script, essential }) => [program, script, essential ? '!' : '?'].filter(Boolean).join(' '))
    .join(', ')

test.each([
  ['bot --flag "a b" {prompt}', 'bot !'],
  ['A=1 env B=2 timeout 30s bot', 'bot !'],
  ['cd {cwd} && cat {prompt_file} | bot > out.log 2>&1', 'cat !, bot !'],
  ['node --no-warnings "$HOME/my bot/main.js" /etc/hosts', 'node /home/user/my bot/main.js !'],
  [`python3 -m bot /some/file; sh -c 'a b'`, 'python3 !, sh ?'],
  ['maybe-missing || echo fine', 'maybe-missing ?'],
  ['echo hello; optional', 'optional ?'],
  ['$UNSET/bot', '$UNSET/bot ?'],
])('%s starts %s', (line, expected) => {
  expect(describeLine(line)).toBe(expected)
})

test('any text can be read', () => {
  const line = fc.string({ unit: fc.constantFrom(...`ab ;|&<>()$\{}'"\\\n#*=`) })
  fc.assert(
    fc.property(line, (text) => invocationsIn(text, {}).every(({ program }) => typeof program === 'string')),
    { seed: 1, numRuns: 1000 },
  )
})
