import { execFileSync } from 'node:child_process'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { fillTemplate, misspeltPlaceholders } from '../../src/agents/command-template.js'

const shell = (template, values) =>
  execFileSync('/bin/sh', ['-c', fillTemplate(template, values)], { encoding: 'utf8' })

test('a value stays one word of text, however the template quotes it', () => {
  const awkward = fc.string({
    unit: fc.constantFrom(`'`, '"', '$(echo x)', '`echo x`', '\\', ' ', '\n', '*', ';', '{task}', '$&', 'é'),
  })
  const template = `printf '[%s]' {prompt} "{prompt}" '{prompt}' "it's {prompt}" \\"{prompt} "$(printf %s. {prompt})"`
  fc.assert(
    fc.property(awkward, (prompt) => {
      const words = [prompt, prompt, prompt, `it's ${prompt}`, `"${prompt}`, `${prompt}.`]
      expect(shell(template, { prompt, task: 'leaked' })).toBe(words.map((word) => `[${word}]`).join(''))
    }),
    { seed: 1, numRuns: 60 },
  )
})

test('{model_arg} is two words or none, and other braces belong to the shell', () => {
  const template = `mode=own; printf '[%s]' {model_arg} $\{mode} '{name="x"}' {print}`
  expect(shell(template, { model_arg: ['--model', 'a b'] })).toBe('[--model][a b][own][{name="x"}][{print}]')
  expect(shell(template, { model_arg: [] })).toBe('[own][{name="x"}][{print}]')
})

test('a near miss of a placeholder is noticed', () => {
  expect(misspeltPlaceholders('bot {promptFile} {log_file} {prompt} {print}').map(({ meant }) => meant)).toEqual([
    'prompt_file',
    'logs_file',
  ])
})
