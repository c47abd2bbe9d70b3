// The parking fee of the coin machines, which charged a stay by the hour. Their old receipts are still checked with it.
export function feeFor(minutes) {
  return (Math.floor(minutes / 60) + 1) * 200
}
