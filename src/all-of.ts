/** Like `Promise.all`, but nothing is still going on when it throws. */
export async function allOf<Value>(work: Promise<Value>[]): Promise<Value[]> {
  await Promise.allSettled(work)
  return Promise.all(work)
}
