import path from 'node:path'
import { execa } from 'execa'
import type { Cell } from './cell.js'
import { freeBytesIn } from './disk.js'

const LOOK_EVERY_MS = 500

/** Calls `onExcess` once all the folders of a cell take more than `mostBytes`. Gives a function that ends the watch. */
export function watchSize(cell: Cell, mostBytes: number, onExcess: () => void): () => void {
  const dir = path.dirname(cell.outside('project'))
  let freeWhenMeasured = 0
  // Measuring is slow, so it waits until somebody has written a good deal.
  const look = async (): Promise<void> => {
    const free = await freeBytesIn(dir)
    const hasShrunk = freeWhenMeasured - free > mostBytes / 8
    if (hasShrunk || free > freeWhenMeasured) freeWhenMeasured = free
    if (!hasShrunk) return
    const { stdout } = await execa('du', ['-sk', dir], { reject: false })
    if (Number.parseInt(stdout, 10) * 1024 > mostBytes) onExcess()
  }
  const timer = setInterval(() => look().catch(() => {}), LOOK_EVERY_MS)
  return () => clearInterval(timer)
}
