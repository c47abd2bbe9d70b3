const TICK_MS = 1000
/** No load holds a timer up for this long. */
const SHORTEST_SLEEP_MS = 5000

/** Does some work, and says whether this process was suspended meanwhile, as when a laptop's lid is closed. */
export async function watchingForSleep<Result>(
  work: () => Promise<Result>,
): Promise<{ result: Result; hasSlept: boolean }> {
  // Only the wall clock runs on through sleep on every system.
  let [lastTick, lastCpu, hasSlept] = [Date.now(), process.cpuUsage(), false]
  const tick = (): void => {
    const { user, system } = process.cpuUsage(lastCpu)
    // Long work of our own stops the timer too, but uses the processor.
    const [gap, busyMs] = [Date.now() - lastTick, (user + system) / 1000]
    hasSlept ||= gap > TICK_MS + SHORTEST_SLEEP_MS && busyMs < gap / 20
    lastTick = Date.now()
    lastCpu = process.cpuUsage()
  }
  const timer = setInterval(tick, TICK_MS)
  try {
    const result = await work()
    tick()
    return { result, hasSlept }
  } finally {
    clearInterval(timer)
  }
}
