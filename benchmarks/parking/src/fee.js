import { startedHours } from './hours.js'
import { TARIFF } from './tariff.js'

export function feeFor(minutes) {
  if (minutes <= TARIFF.freeMinutes) return 0
  return Math.min(startedHours(minutes) * TARIFF.centsPerHour, TARIFF.dailyCapCents)
}
