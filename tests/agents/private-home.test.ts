import { readFileSync, utimesSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { watchLogin } from '../../src/agents/private-home.js'
import { resolveAgents } from '../../src/agents/resolve.js'
import { loadConfig } from '../../src/config/load.js'
import { temporaryFolder } from '../support/project.js'

test.for([
  ['a newer login goes home', '{"token":"new"}', 2000, 'new'],
  ['one that another trial has overtaken does not', '{"token":"stale"}', 500, 'old'],
  ['nor does an emptied one', '{}', 2000, 'old'],
])('%s', ([, saved, savedAt, token]) => {
  const dir = temporaryFolder({ 'login.json': '{"token":"old"}', 'home/login.json': saved })
  utimesSync(`${dir}/login.json`, 1000, 1000)
  utimesSync(`${dir}/home/login.json`, savedAt, savedAt)
  const cell = { outside: (...parts) => path.join(dir, ...parts) }
  watchLogin(cell, { credential: { kind: 'file', path: `${dir}/login.json`, linkAt: 'login.json' } })()
  expect(JSON.parse(readFileSync(`${dir}/login.json`, 'utf8')).token).toBe(token)
})

test('the judge’s key goes to no other endpoint, which can have a key of its own', () => {
  const shared = { OPENAI_API_KEY: 'shared', BENCHMARK_OPENAI_BASE_URL: 'https://models.test/v1' }
  const keyWith = (env) =>
    resolveAgents(['openai:m'], loadConfig(temporaryFolder(), {}, { ...shared, ...env }), () => {})[0].variables
  expect(keyWith({})).toEqual({ OPENAI_API_KEY: 'shared' })
  expect(keyWith({ BENCHMARK_JUDGE_PROVIDER: 'openai' })).toEqual({ OPENAI_API_KEY: 'no-key' })
  expect(keyWith({ BENCHMARK_OPENAI_API_KEY: 'own' })).toEqual({ OPENAI_API_KEY: 'own' })
})
