import { matcherOf } from '../../grading/test-files.js'
import type { ContextPack, ProvidedPack, RankedFile } from '../../store/context-schema.js'
import { sha256 } from '../../workspace/tree.js'
import type { ContextProvider, ContextRequest } from '../provider.js'
import { commandsOf, editBoundaryOf } from './advice.js'
import { type Index, indexOf, rankFiles } from './rank.js'

/** Raise it when the ranking changes: scores from before and after do not compare. */
const NAME = 'default 1'
const MOST_CACHED_INDEXES = 16

/** The default provider. It ranks by words, names, symbols and imports, and has no model. */
export function searchProvider(): ContextProvider {
  const indexes = new Map<string, Index>()
  return {
    name: NAME,
    provide(request) {
      const key = sha256(JSON.stringify([...request.files]))
      const cached = indexes.get(key)
      const index = cached ?? indexOf(request.files)
      indexes.delete(key)
      indexes.set(key, index)
      for (const old of [...indexes.keys()].slice(0, -MOST_CACHED_INDEXES)) indexes.delete(old)
      return { ...packFrom(request, index), cache: cached ? 'hit' : 'miss' }
    },
  }
}

function packFrom(request: ContextRequest, index: Index): ProvidedPack {
  const { k, negativeExamples } = request
  const { annotations, problems: wrongNotes } = checkAnnotations(request, index)
  const isNegative = negativeExamples.length > 0 ? matcherOf(negativeExamples) : (): boolean => false
  const [selected, rejected]: [RankedFile[], RankedFile[]] = [[], []]
  for (const file of rankFiles({ ...request, annotations }, index)) {
    const alike = selected.find(({ path }) => seriesOf(path) === seriesOf(file.path))
    const objection =
      (isNegative(file.path) && 'it is a negative example') ||
      (file.score === 0 && 'nothing ties it to the task') ||
      (alike && `it is one of a series, like ${alike.path}`) ||
      (selected.length >= k && `it is not among the best ${k}`)
    const notes = annotations.filter((annotation) => annotation.file === file.path).map(({ note }) => note)
    if (objection) rejected.push({ ...file, reason: objection })
    else selected.push({ ...file, reason: notes.join('; ') || undefined })
  }
  const paths = selected.map(({ path }) => path)
  const { commands, problems } = commandsOf(request, paths)
  const editBoundary = editBoundaryOf(request, paths)
  return { selected, rejected, editBoundary, commands, problems: [...wrongNotes, ...problems] }
}

/** Logs and records that differ only in a number would crowd out all else. Documents and code are never a series. */
function seriesOf(file: string): string {
  return /\.(md|sql|[cm]?[jt]sx?)$/.test(file) ? file : file.replace(/\d[^/.]*/g, '#')
}

function checkAnnotations(
  request: ContextRequest,
  { facts }: Index,
): Pick<ContextRequest, 'annotations'> & Pick<ContextPack, 'problems'> {
  const flawOf = ({ file, symbol }: ContextRequest['annotations'][number]): string | undefined => {
    if (!facts.has(file)) return `A note is about ${file}, which does not exist`
    const isMissing = symbol !== undefined && !facts.get(file)?.symbols.includes(symbol)
    return isMissing ? `A note puts ${symbol} in ${file}, which does not define it` : undefined
  }
  const flaws = request.annotations.flatMap((annotation) => flawOf(annotation) ?? [])
  return {
    annotations: request.annotations.filter((annotation) => !flawOf(annotation)),
    problems: flaws.map((detail) => ({ cause: 'wrong-annotation', detail })),
  }
}
