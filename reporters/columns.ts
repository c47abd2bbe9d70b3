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
