import { hasPermit } from './permits.js'
import { signText } from './sign.js'

export function opensFor(plate, { permits, freeSpaces, today, clock }) {
  return hasPermit(permits, plate, today) || signText(freeSpaces, clock).endsWith('FREE')
}
