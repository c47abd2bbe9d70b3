const RESERVE = 5

export function signText(freeSpaces, clock) {
  if (clock < '05:00') return 'CLOSED'
  return freeSpaces < RESERVE ? 'FULL' : `${freeSpaces} FREE`
}
