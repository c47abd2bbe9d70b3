import path from 'node:path'
import { Command, InvalidArgumentError, Option } from 'commander'
import { InputError } from '../errors.js'
import { packageVersion } from '../version.js'
import type { GenerateFlags } from './generate.js'
import type { RunFlags } from './run.js'
import type { ValidateFlags } from './validate.js'

const program = new Command('qa-bench').description('Benchmark AI agents on QA work.').version(packageVersion())

program
  .command('run')
  .description('run evals; the same as "vitest run evals", with flags for common settings')
  .argument('[filters...]', 'parts of eval file paths')
  .option('--agent <names>', 'agents to run, such as reference,my-bot:some-model', joinRepeated)
  .addOption(new Option('--executor <names>', 'the same as --agent').argParser(joinRepeated).conflicts('agent'))
  .option('--executor-command <template>', 'the shell command of the agent')
  .option('--executor-version <version>', 'a version to record for the agent')
  .option('--model <name>', 'the model of the agents')
  .option('--effort <level>', 'the reasoning effort of the agents')
  .option('--fixtures <ids>', 'eval ids, suite:<name>, an app or area of hunts, or all', joinRepeated)
  .option('--repetitions <count>', 'trials per eval and agent')
  .option('--seeds <numbers>', 'one {seed} per repetition')
  .option('--time-limit <time>', "a hunt's budget, such as 30m")
  .addOption(new Option('--minutes <count>', 'the same, in minutes').conflicts('timeLimit'))
  .option('--browser <name>', "the agents' browser tool in hunts: playwright-mcp or agent-browser")
  .option('--context-modes <modes>', 'no-context, agents-md, context-pack, loop-enabled-harness, or all')
  .option('--max-loops <count>', 'attempts in the loop mode')
  .option('--real-only', 'refuse calibration agents and scripted models')
  .option('--run-id <name>', 'the name of the run; an existing one is resumed')
  .option('--shard <index/count>', 'run one part of the evals, such as 2/4')
  .option('--baseline <file>', 'a baseline to compare with')
  .option('--regression-threshold <share>', 'the drop that counts as a regression, such as 0.05')
  .option('--fail-on-regression', 'exit with 1 on a regression')
  .option('-t, --title <pattern>', 'only trials whose <eval id>/<agent>/r<N> matches')
  .option('--score-existing', 'grade the stored work of the run again, and launch no agent')
  .option('--dry-run', 'print the plan and the commands, and start nothing')
  .action(async (filters: string[], flags: RunFlags) => (await import('./run.js')).run(process.cwd(), filters, flags))

program
  .command('score')
  .description('grade and judge a stored run again, without its agents; the earlier scores are kept')
  .argument('<run id>', 'a folder in the results')
  .option('--no-cache', 'run the tests again, even where nothing has changed')
  .action(async (run: string, { cache }: { cache: boolean }) =>
    (await import('./run.js')).run(process.cwd(), [], { runId: path.basename(run), scoreExisting: true, cache }),
  )

program
  .command('list')
  .description('show the evals of this project')
  .option('--json', 'print JSON')
  .action(async (flags: { json?: boolean }) => (await import('./list.js')).list(process.cwd(), flags))

program
  .command('baseline')
  .description('promote a real run to a baseline file that can be committed')
  .argument('<run>', 'a run id, run folder or run.json')
  .argument('<file>', 'the file to write')
  .action(async (run: string, file: string) => (await import('./baseline.js')).baseline(process.cwd(), run, file))

program
  .command('merge')
  .description('write one comparison.md from several runs or shards')
  .argument('<inputs...>', 'run ids, run folders, run.json or scores.csv files, or a per-area CSV of hunts')
  .option('--out <folder>', 'where to write, in place of a new folder among the results')
  .option('--json', 'print the summary as JSON')
  .action(async (inputs: string[], flags: { out?: string; json?: boolean }) =>
    (await import('./merge.js')).merge(process.cwd(), inputs, flags),
  )

program
  .command('promote')
  .description("add the findings that you decided on in a run's review.json to their areas' labels")
  .argument('<run>', 'a run id or run folder')
  .action(async (run: string) => (await import('./promote.js')).promote(process.cwd(), run))

program
  .command('validate')
  .description('prove evals: the reference scores 1, doing nothing 0, and no wrong solution or cheat passes')
  .argument('[ids...]', 'eval ids or suite:<name>; by default, all')
  .option('--recent <count>', 'also this many evals whose files changed last in git', positive)
  .option('--seconds <count>', 'stop after this long; an unfinished eval fails only on what was found', positive)
  .option('--repetitions <count>', 'how often the reference is graded', positive, 2)
  .option('--no-cache', 'prove again what is unchanged')
  .action(async (ids: string[], flags: ValidateFlags) =>
    (await import('./validate.js')).validate(process.cwd(), ids, flags),
  )

program
  .command('new')
  .description('write a small eval that validates, to turn into your own')
  .argument('<id>', 'such as my-first-eval')
  .action(async (id: string) => (await import('./new.js')).newEval(process.cwd(), id))

program
  .command('generate')
  .description('turn a repository and its tests into evals: authoring, root cause and regression')
  .argument('<repo>', 'a checkout with its packages installed, or a package of a monorepo')
  .option('--out <dir>', 'the project that gets the evals', '.')
  .option('--count <n>', 'the most evals to keep', positive, 12)
  .option('--seed <n>', 'the same one gives the same suite', wholeNumber, 1)
  .option('--exclude <glob>', 'leave files or folders out, such as tests that need the network', collect, [])
  .addOption(new Option('--runner <name>', 'where the test script does not tell').choices(['vitest', 'jest', 'node']))
  .action(async (repo: string, flags: GenerateFlags) =>
    (await import('./generate.js')).generate(process.cwd(), repo, flags),
  )

program
  .command('prepare')
  .description("write an eval's workspace for a person or an IDE agent, and serve its app if it has one")
  .argument('<eval>', 'an eval id')
  .argument('<dir>', 'a new folder')
  .action(async (id: string, dir: string) => (await import('./handover.js')).prepare(process.cwd(), id, dir))

program
  .command('grade')
  .description('grade the work in a folder from "prepare"')
  .argument('<eval>', 'an eval id')
  .argument('<dir>', 'the folder')
  .option('--json', 'print the trial as JSON')
  .action(async (id: string, dir: string, flags: { json?: boolean }) =>
    (await import('./handover.js')).grade(process.cwd(), id, dir, flags),
  )

program
  .command('view')
  .description('open the report of a run in the browser')
  .argument('[run id]', 'a run, or the path of its folder (default: the newest)')
  .action(async (runId: string | undefined) => (await import('./view.js')).view(process.cwd(), runId))

program
  .command('init')
  .description('set up this project: the Vitest config, the bundled evals and what they need')
  .action(async () => (await import('./init.js')).init(process.cwd()))

program
  .command('doctor')
  .description(
    'check the sandbox and the browser, and have each agent write a file and run a command (a few cents each)',
  )
  .option('--agent <names>', 'agents to check, in place of BENCHMARK_AGENTS', joinRepeated)
  .option('--judge', 'instead, measure the judge on solutions whose worth is known (about 50 calls)')
  .action(async (flags: { agent?: string; judge?: boolean }) =>
    (await import('./doctor.js')).doctor(process.cwd(), flags),
  )

program
  .command('e2b-template')
  .description('build the E2B templates that BENCHMARK_APP_HOST=e2b runs apps on')
  .argument('[apps...]', 'by default, every app with a Compose file')
  .action(async (apps: string[]) => (await import('./e2b-template.js')).e2bTemplate(process.cwd(), apps))

program
  .command('scripted-model')
  .description("serve a scripted model on loopback, to try an agent's wiring for free")
  .option('--script <file>', 'a JSON file of steps')
  .option('--solve <eval>', "play that eval's reference solution")
  .option('--port <number>', 'the port to listen on')
  .action(async (flags: { script?: string; solve?: string; port?: string }) =>
    (await import('./scripted-model.js')).scriptedModel(process.cwd(), flags),
  )

function positive(value: string): number {
  if (!/^[1-9]\d{0,3}$/.test(value)) throw new InvalidArgumentError('It takes a whole number from 1.')
  return Number(value)
}

function wholeNumber(value: string): number {
  if (!/^\d{1,15}$/.test(value)) throw new InvalidArgumentError('It takes a whole number from 0.')
  return Number(value)
}

function collect(value: string, earlier: string[]): string[] {
  if (value.trim() === '') throw new InvalidArgumentError('It takes a path or a glob.')
  return [...earlier, value]
}

function joinRepeated(value: string, earlier: string | undefined): string {
  return earlier === undefined ? value : `${earlier},${value}`
}

try {
  await program.parseAsync()
} catch (error) {
  if (!(error instanceof InputError)) throw error
  console.error(`qa-bench: ${error.message}`)
  process.exitCode = 1
}
