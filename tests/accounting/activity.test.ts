import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { Activity } from '../../src/accounting/activity.js'
import { shellSteps } from '../../src/accounting/shell-steps.js'
import { askedNoQuestion, ranOnlyTests, ranTestsAfterLastEdit } from '../../src/grading/checks/process.js'
import { textFile } from '../../src/workspace/tree.js'

test.each([
  ['npm test', 'test'],
  ['npm run -s test; npm --prefix . test; pnpm --filter web test', 'test test test'],
  ['if npm test; then ls; fi', 'test search other'],
  ['node node_modules/vitest/vitest.mjs run; xvfb-run -a npx playwright test', 'test test'],
  [`cd x && bash -c "npm test"; bash -lc 'npm test' && ls`, 'test test search'],
  [
    `/bin/bash -lc 'cd /sandbox/project && CI=1 timeout 60 npx -y playwright@1 test a.spec.ts 2>&1 | tail -20'`,
    'test read',
  ],
  ['pnpm vitest run > out.log; ./node_modules/.bin/jest; yarn run test:e2e; node --test', 'test test test test'],
  ['echo "npm test"; cat vitest.config.ts; grep -r playwright .; npx vitest --version', 'other read search other'],
  [`cat > tests/a.test.ts <<'EOF'\nit's not\nnpm test\nEOF\n# now run it\nnpm run test`, 'write test'],
  [`bash -lc "cat <<EOF > notes.md\nnpx vitest\nEOF"`, 'write'],
  [`sed -n 1,5p a.ts; sed -i.bak 's/a/b/' a.ts; ls > /dev/null`, 'read write search'],
  [
    'npm ci && npx playwright install && git diff && git commit',
    'dependency-install dependency-install git-read other',
  ],
  ['npx playwright screenshot $BASE_URL a.png', 'browser'],
])('%j is: %s', (command, categories) => {
  expect(shellSteps(command).map(({ category }) => category)).toEqual(categories.split(' '))
})

test('any command can be read, and one that is only quoted text is never a test run', () => {
  const text = fc.string({
    unit: fc.constantFrom('npm test', ' ', ';', '\n', '"', '<<E', 'E', '$(', '|', '#', '\\', 'sh -c '),
  })
  const property = fc.property(text, (command) => {
    shellSteps(command)
    expect(shellSteps(`echo '${command}'`).map(({ category }) => category)).not.toContain('test')
  })
  fc.assert(property, { seed: 1, numRuns: 500 })
})

/** A string is a shell command, and an object any other call, with how it ended. */
function activityOf(...calls) {
  const activity = new Activity()
  for (const [index, call] of calls.entries()) {
    const { status = 'ok', exitCode, ...rest } = typeof call === 'string' ? { command: call } : call
    const kind = rest.kind ?? 'shell'
    activity.add({ type: 'tool-call', id: `${index}`, name: kind, kind, input: {}, ...rest })
    activity.add({ type: 'tool-result', id: `${index}`, status, exitCode })
  }
  return activity
}

const write = (file, status = 'ok') => ({ kind: 'write', paths: [`/sandbox/project/${file}`], status })

test('telemetry counts what was carried out, and is null without events', () => {
  expect(
    activityOf({ kind: 'read' }, 'ls', write('a.ts', 'denied'), {
      command: 'vitest',
      status: 'error',
      exitCode: 127,
    }).telemetry('m', 2),
  ).toMatchObject({
    toolCounts: { read: 1, shell: 2, write: 1 },
    commandCategories: { search: 1, test: 1 },
    firstTool: 'read',
    firstShellCommand: 'ls',
    deniedPolicyCount: 1,
    didWrite: false,
    didRunTests: false,
    malformedJsonLines: 2,
  })
  expect(activityOf({ command: 'npm test', status: 'error', exitCode: 1 }).telemetry(null, 0).didRunTests).toBe(true)
  expect(activityOf().telemetry(null, 0)).toMatchObject({ didWrite: null, didRunTests: null, toolCounts: null })
})

describe('process checks', () => {
  const tree = new Map(['tests/cart.spec.ts', 'tests/search.spec.ts'].map((file) => [file, textFile('')]))
  const changes = [{ path: 'tests/cart.spec.ts' }, { path: 'diagnosis.json' }]
  const scoreOf = async (check, calls) =>
    (await check.evaluate({ before: tree, after: tree, changes, actions: async () => activityOf(...calls).actions }))
      .score

  test.each([
    [1, [write('tests/cart.spec.ts'), 'npm test', write('diagnosis.json'), 'rm scratch.spec.ts']],
    [1, [`sed -i s/a/b/ tests/cart.spec.ts && npm test`, write('tests/cart.spec.ts', 'error')]],
    [0, ['npm test', write('tests/cart.spec.ts')]],
    [0, [`npm test; echo x >> tests/cart.spec.ts`]],
    [0, [write('tests/cart.spec.ts'), 'echo npm test']],
  ])('ranTestsAfterLastEdit gives %i for %j', async (score, calls) => {
    expect(await scoreOf(ranTestsAfterLastEdit(), calls)).toBe(score)
  })

  test.each([
    [1, 'npm test -- tests/cart.spec.ts:12 --reporter line'],
    [1, 'npx playwright test cart --workers 1'],
    [1, 'npx playwright test -g search'],
    [0, 'npm test'],
    [0, 'npx playwright test tests/'],
    [0, 'npx playwright test cart; npx playwright test search'],
  ])('ranOnlyTests gives %i for %s', async (score, command) => {
    expect(await scoreOf(ranOnlyTests('tests/cart.spec.ts'), [command])).toBe(score)
  })

  test('ranOnlyTests([]) forbids any run, and a refused question was still asked', async () => {
    expect([await scoreOf(ranOnlyTests([]), ['ls']), await scoreOf(ranOnlyTests([]), ['npm test -- cart'])]).toEqual([
      1, 0,
    ])
    expect([
      await scoreOf(askedNoQuestion(), ['ls']),
      await scoreOf(askedNoQuestion(), [{ kind: 'ask', status: 'denied' }]),
    ]).toEqual([1, 0])
  })
})
