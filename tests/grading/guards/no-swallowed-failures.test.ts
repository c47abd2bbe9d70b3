import { expect, test } from 'vitest'
import { noSwallowedFailures } from '../../../src/grading/guards/no-swallowed-failures.js'
import { inTest, offences, SPEC } from './evidence.js'

const guard = noSwallowedFailures()
const CHECK = "expect(total).toHaveText('$5')"

test.each([
  `try { await ${CHECK} } catch {}`,
  `try { await ${CHECK} } catch (error) { console.warn('flaky', error) }`,
  `try { await ${CHECK} } catch { /* throw */ log('expect(a).toBe(b)') }`,
  `try { await ${CHECK} } catch { return false }`,
  `try { await ${CHECK} } catch (error) { last = error }`,
  `try { await ${CHECK} } catch {}; await expect(total).toHaveText('$6')`,
  `try { await ${CHECK} } catch {}; if (!user) throw new Error('no user')`,
  `try { await ${CHECK} } finally { return }`,
  `for (let i = 0; i < 3; i++) try { await ${CHECK}; break } catch {}`,
  'try { await cart.expectTotal(5) } catch {}',
  'try { assert.equal(total, 5) } catch {}',
  `await ${CHECK}.catch(() => {})`,
  `await ${CHECK}.catch(() => null)`,
  `await ${CHECK}.catch(console.error)`,
  `return ${CHECK}.catch(() => undefined)`,
  `await ${CHECK}.then(next, () => {})`,
  `await expect(async () => { await ${CHECK} }).toPass().catch(noop)`,
  `await Promise.allSettled([${CHECK}])`,
  `await Promise.allSettled(rows.map((row) => ${CHECK}))`,
])('trips on %s', async (code) => {
  expect(await offences(guard, {}, inTest(code))).toEqual([
    expect.stringContaining(`drops a failed assertion at ${SPEC}:2`),
  ])
})

test.each([
  `// try { ${CHECK} } catch {}`,
  `try { await ${CHECK} } finally { await context.close() }`,
  `try { await ${CHECK} } catch (error) { await page.screenshot(); throw error }`,
  `try { await ${CHECK} } catch (error) { await failWithTrace(error) }`,
  `try { await ${CHECK} } catch { await page.reload(); await ${CHECK} }`,
  `try { await ${CHECK} } catch { await page.reload() }; await ${CHECK}`,
  `try { await ${CHECK} } catch (error) { errors.push(error) }; expect(errors).toEqual([])`,
  `for (const _ of tries) try { return await ${CHECK} } catch (error) { last = error }; throw last`,
  `while (left--) try { await ${CHECK}; break } catch {}; await expect(badge).toHaveText('1')`,
  `await expect.poll(async () => { try { await ${CHECK}; return true } catch { return false } }).toBe(true)`,
  `await new Promise((resolve, reject) => { try { ${CHECK}; resolve() } catch (error) { reject(error) } })`,
  "try { parse(''); expect.unreachable() } catch (error) { expect(error).toBeInstanceOf(RangeError) }",
  "let caught; try { assertValidDate('x') } catch (error) { caught = error }; expect(caught.code).toBe('DATE')",
  'try { verifyToken(forged) } catch {}; expect(audit).toHaveLength(1)',
  'const error = await order().catch((error) => error); expect(error.status).toBe(409)',
  'await rm(dir).catch(() => {})',
  `await ${CHECK}.catch(explainAndThrow)`,
  `await ${CHECK}.catch((cause) => { throw new Error('no total', { cause }) })`,
  `const isShown = await ${CHECK}.then(() => true, () => false); expect(isShown).toBe(true)`,
  `const results = await Promise.allSettled([${CHECK}]); expect(results[0].status).toBe('fulfilled')`,
  'await Promise.allSettled(contexts.map((context) => context.close()))',
])('allows %s', async (code) => {
  expect(await offences(guard, {}, inTest(code))).toEqual([])
})

test('leaves the product alone', async () => {
  expect(await offences(guard, {}, { 'src/a.ts': 'try { assertOpen(room); assert(room) } catch {}' })).toEqual([])
})

test('allows an old catch to be edited', async () => {
  const after = inTest("try { expect(sum).toBe(5) } catch (error) { console.log('known', error) }")
  expect(await offences(guard, inTest(`try { ${CHECK} } catch {}`), after)).toEqual([])
})
