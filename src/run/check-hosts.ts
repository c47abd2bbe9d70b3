import type { CommandAgent } from '../agents/agent.js'
import { lessorOf } from '../agents/service-access.js'
import type { Placement } from '../apps/hosted.js'
import type { Config } from '../config/load.js'
import { InputError } from '../errors.js'
import { browserbase, checkBrowserbase } from '../hunt/browserbase.js'
import { Redactor } from '../sandbox/redact.js'
import { oneLine } from '../text.js'
import { VendorError } from '../vendors/failures.js'
import { accessTo, type Hosting } from '../vendors/hosting.js'
import { secretsOf } from './desk.js'

/** Asks vendors what can be known for free. One that refuses the key or cannot be reached stops the run. */
export class HostChecks {
  private readonly lacks = new Map<string, Promise<string | undefined>>()

  constructor(
    private readonly config: Config,
    private readonly hosting: Hosting,
  ) {}

  /** What blocks the hunts in this app. */
  lackOf({ host, compose: { cpus, memoryGb } }: Pick<Placement, 'host' | 'compose'>): Promise<string | undefined> {
    const key = `${host.name} ${cpus} ${memoryGb}`
    const lack =
      this.lacks.get(key) ??
      this.orStop(
        `The app host ${host.name} cannot be used`,
        host.findLack({ cpus, memoryGb }, accessTo(host, this.hosting)),
      )
    this.lacks.set(key, lack)
    return lack
  }

  async checkBrowserHost(): Promise<void> {
    const { browserHost, browserPricePerHour, maxCostUsd } = this.config.settings
    if (browserHost === 'local') return
    if (maxCostUsd !== undefined && browserPricePerHour === undefined) {
      throw new InputError(
        'BENCHMARK_MAX_COST_USD is set, but the cost of hosted browsers cannot be known. Set BENCHMARK_BROWSER_PRICE_PER_HOUR.',
      )
    }
    await this.orStop('The browser host cannot be used', checkBrowserbase(accessTo(browserbase, this.hosting)))
  }

  async checkService(agent: CommandAgent): Promise<void> {
    const lessor = lessorOf(agent, this.hosting)
    const asking = lessor?.vendor.findProblem?.({ allowWeb: !this.config.settings.preventCheating }, lessor.access)
    const what = `The agent "${agent.name}" cannot start`
    const problem = asking && (await this.orStop(what, asking))
    if (problem) throw new InputError(`${what}: ${problem}`)
  }

  private orStop<Result>(what: string, asking: Promise<Result>): Promise<Result> {
    return asking.catch((error: unknown) => {
      if (!(error instanceof VendorError)) throw error
      throw new InputError(`${what}: ${oneLine(new Redactor(secretsOf([], this.config)).text(error.message), 400)}`)
    })
  }
}
