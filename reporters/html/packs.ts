import { constants, readFile } from 'node:fs/promises'
import path from 'node:path'
import { promisify } from 'node:util'
import { gzip } from 'node:zlib'
import pLimit from 'p-limit'
import { hasCode } from '../../src/errors.js'
import type { RatedTrial } from '../../src/store/report-schema.js'
import { excerpt, readableJson } from './excerpt.js'
import { type Pack, TRIALS_PER_PACK, type TrialDetails } from './page-data.js'
import { readTimeline } from './timeline.js'

/** Where a trial's files are, as `caseFiles` gives it. Undefined for a trial without a folder. */
export type CaseFilesOf = (trial: RatedTrial) => Record<'dir' | 'prompt' | 'diff' | 'events', string> | undefined

/** Characters of diffs, timelines and answers, which the trials share evenly. */
const ROOM_IN_PAGE = 50_000_000
const MOST_PER_TRIAL = 300_000
const LONGEST_PROMPT = 30_000
const LONGEST_REASON = 4000
const MOST_FILES = 200
const PACKS_AT_ONCE = 4

/** The details of the trials as gzipped JSON in base64, so that the page unpacks only what a reader opens. */
export function packTrials(trials: RatedTrial[], filesOf: CaseFilesOf): Promise<string[]> {
  const room = Math.min(MOST_PER_TRIAL, ROOM_IN_PAGE / trials.length)
  const starts = trials.flatMap((_, index) => (index % TRIALS_PER_PACK === 0 ? index : []))
  const packFrom = async (start: number): Promise<string> => {
    const pack: Pack = { prompts: [], trials: [] }
    for (const trial of trials.slice(start, start + TRIALS_PER_PACK))
      pack.trials.push(await detailsOf(trial, filesOf(trial), room, pack.prompts))
    return (await promisify(gzip)(readableJson(pack), { level: 4 })).toString('base64')
  }
  const limit = pLimit(PACKS_AT_ONCE)
  return Promise.all(starts.map((start) => limit(packFrom, start)))
}

async function detailsOf(
  { artifactChecks: _, finalAnswer, changedFiles, ...rest }: RatedTrial,
  files: ReturnType<CaseFilesOf>,
  room: number,
  prompts: string[],
): Promise<TrialDetails> {
  const [prompt, diff, timeline] = await Promise.all([
    readExcerpt(files?.prompt, LONGEST_PROMPT),
    readExcerpt(files?.diff, Math.floor(room * 0.4)),
    files ? readTimeline(files.events, room * 0.45) : [],
  ])
  if (prompt !== null && !prompts.includes(prompt)) prompts.push(prompt)
  return {
    record: {
      ...withShortTexts({ ...rest, changedFiles: changedFiles.slice(0, MOST_FILES) }),
      finalAnswer: finalAnswer && excerpt(finalAnswer, Math.floor(room * 0.15)),
    },
    changedFileCount: changedFiles.length,
    // From the run's name on: the page is shared, and the rest is about one machine.
    folder: files ? files.dir.split(path.sep).slice(-3).join('/') : null,
    prompt: prompt === null ? null : prompts.indexOf(prompt),
    diff,
    timeline,
  }
}

function withShortTexts<Value>(value: Value): Value {
  return JSON.parse(
    JSON.stringify(value, (_, each) => (typeof each === 'string' ? excerpt(each, LONGEST_REASON) : each)),
  )
}

async function readExcerpt(file: string | undefined, most: number): Promise<string | null> {
  try {
    // A link in a folder that came from elsewhere must not bring a file of this machine into the page.
    const flag = constants.O_RDONLY | constants.O_NOFOLLOW
    return file === undefined ? null : excerpt(await readFile(file, { encoding: 'utf8', flag }), most)
  } catch (error) {
    if (hasCode(error, 'ENOENT') || hasCode(error, 'ELOOP')) return null
    throw error
  }
}
