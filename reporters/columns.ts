/** Lays rows out for a terminal. Columns from `firstNumeric` on are right-aligned. */
export function columns(rows: string[][], firstNumeric = Number.POSITIVE_INFINITY): string[] {
  const widths = (rows[0] ?? []).map((_, index) => Math.max(...rows.map((row) => row[index]?.length ?? 0)))
  return rows.map((row) =>
    row
      .map((cell, index) =>
        index < firstNumeric ? cell.padEnd(widths[index] ?? 0) : cell.padStart(widths[index] ?? 0),
      )
      .join('  ')
      .trimEnd(),
  )
}

/** Splits a table that is too wide into several, each with the first column. */
export function splitToWidth(rows: string[][], width = Number.POSITIVE_INFINITY): string[][][] {
  const upTo = (end: number): string[][] => rows.map((row) => row.slice(0, end))
  let end = rows[0]?.length ?? 0
  while (end > 2 && columns(upTo(end)).some(({ length }) => length > width)) end--
  const rest = rows.map((row) => [...row.slice(0, 1), ...row.slice(end)])
  return [upTo(end), ...((rest[0]?.length ?? 0) > 1 ? splitToWidth(rest, width) : [])]
}
