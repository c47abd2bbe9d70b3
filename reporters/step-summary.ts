import { appendFile } from 'node:fs/promises'
import { messageOf } from '../src/errors.js'

/** GitHub drops a summary of over 1 MiB whole, and the step may have written to it too. A character is 3 bytes at most. */
const MOST_CHARACTERS = 300_000

/** Adds to the page of a GitHub Actions job. Anywhere else it does nothing. */
export async function appendStepSummary(markdown: string, warn: (problem: string) => void): Promise<void> {
  const file = process.env.GITHUB_STEP_SUMMARY
  if (!file) return
  const fitting =
    markdown.length > MOST_CHARACTERS
      ? `${markdown.slice(0, markdown.lastIndexOf('\n', MOST_CHARACTERS))}\n\nThe rest is in the results folder.\n`
      : markdown
  try {
    await appendFile(file, `\n${fitting}\n`)
  } catch (error) {
    warn(`Cannot write to GITHUB_STEP_SUMMARY: ${messageOf(error)}`)
  }
}
