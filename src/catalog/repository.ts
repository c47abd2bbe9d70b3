import path from 'node:path'
import { z } from 'zod'

const inside = z
  .string()
  .refine((dir) => !path.isAbsolute(dir) && !dir.split('/').includes('..'), 'must be a path inside the workspace')
const packageName = z.string().regex(/^(@\w[\w.-]*\/)?\w[\w.-]*$/, 'must be the name of a package')

const testSetupSchema = z.strictObject({
  runner: z.enum(['vitest', 'jest', 'node']),
  /** Where the runner starts. */
  dir: inside.default('.'),
  /** Relative to `dir`. */
  config: z.string().optional(),
  variables: z.record(z.string().regex(/^\w+$/), z.string()).default({}),
  nodeArguments: z.array(z.string()).default([]),
  runnerArguments: z.array(z.string()).default([]),
})

/** How a repository's own test script starts its runner. */
export type TestSetup = z.output<typeof testSetupSchema>

export const repositorySchema = z.strictObject({
  /** The top of the repository, from the project. */
  path: z.string().min(1),
  /** In a monorepo, the package under test. */
  package: inside.default('.'),
  tests: testSetupSchema,
  /** The installed packages to use, with the versions that the eval was proved on. */
  packages: z.record(packageName, z.string()).default({}),
  /** Never copied, since they hold the code under test. */
  withheld: z.array(packageName).default([]),
  /** Packages of the monorepo, and their folders in the workspace. */
  linked: z.record(packageName, inside).default({}),
})

/** The repository that an eval was generated from, and whose installed packages it runs on. */
export type Repository = z.output<typeof repositorySchema>
