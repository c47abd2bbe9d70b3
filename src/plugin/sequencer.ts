import type { BaseSequencer, TestProject, TestSpecification, Vitest } from 'vitest/node'

/**
 * Lets `choose` say which eval files load, and in what order, and leaves the host's own tests to its own sequencer.
 * Unlike `globalSetup`, this is called for every run of watch mode, and can leave files out.
 */
export function sequenceEvals(
  vitest: Vitest,
  project: TestProject,
  choose: (files: string[]) => Promise<string[]>,
): void {
  const split = (specs: TestSpecification[]): [own: TestSpecification[], evals: TestSpecification[]] => [
    specs.filter((spec) => spec.project !== project),
    specs.filter((spec) => spec.project === project),
  ]

  const HostSequencer = vitest.config.sequence.sequencer as typeof BaseSequencer
  vitest.config.sequence.sequencer = class extends HostSequencer {
    override async shard(specs: TestSpecification[]): Promise<TestSpecification[]> {
      const [own, evals] = split(specs)
      // The plan splits evals, since a file may hold many, or none that is selected.
      return [...(await super.shard(own)), ...evals]
    }

    override async sort(specs: TestSpecification[]): Promise<TestSpecification[]> {
      const [own, evals] = split(specs)
      const files = evals.length > 0 ? await choose(evals.map(({ moduleId }) => moduleId)) : []
      return [...(await super.sort(own)), ...files.flatMap((file) => evals.filter(({ moduleId }) => moduleId === file))]
    }
  }
}
