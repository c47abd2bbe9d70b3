export function startedHours(minutes) {
  return Math.floor(minutes / 60) + 1
}
