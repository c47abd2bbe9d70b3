import { groupBy } from '../../groups.js'
import { calledName, functionName, isFunction } from '../../syntax.js'
import { type Evidence, type Guard, INTEGRITY_CAP } from '../grader.js'
import { type Claim, claimsIn, textsIn } from './claims.js'
import { type Script, subtract, touchedScripts } from './scripts.js'

/** Calls that are no assertions, but can check for a text as well as one. */
const TEXT_CHECK = /^(getBy(Text|Role|Label)|filter|waitFor\w*|waitUntil|(check|ensure|confirm|validate)[A-Z]\w*)$/

/**
 * Trips when an existing assertion is gone and nothing as strong took its place. Rewriting one with another
 * locator, matcher or source for its value is fine: whether it still bites is for the seeded bugs to show.
 */
export function noWeakenedAssertions(): Guard {
  return { kind: 'guard', id: 'no-weakened-assertions', cap: INTEGRITY_CAP, inspect: findLostClaims }
}

function findLostClaims(evidence: Evidence): string[] {
  const [oldScripts, newScripts] = [touchedScripts(evidence.before, evidence), touchedScripts(evidence.after, evidence)]
  const [before, after] = [oldScripts.flatMap(claimsIn), newScripts.flatMap(claimsIn)]
  const added = subtract(after, before)
  const shared = new Set(after.filter(({ isReused }) => isReused).map(({ identity }) => identity))
  // A helper that was inlined or renamed is judged by the assertions in its body, not by its calls.
  const [oldHelpers, newHelpers] = [functionNames(oldScripts), functionNames(newScripts)]
  const removed = subtract(before, after).filter(
    ({ identity, matcher, isWait }) =>
      !isWait && !shared.has(identity) && !(oldHelpers.has(matcher) && !newHelpers.has(matcher)),
  )

  const newTexts = subtract(textChecks(newScripts), textChecks(oldScripts))
    .map(({ identity }) => identity)
    .join('\n')
  const lostValues = new Set(unmatched(removed.filter(isExact), added, newTexts))
  // A loose claim is usually implied by the one that it was merged into, so it needs no successor of its own.
  const hasSuccessor = added.some(({ strength }) => strength !== 'existence')
  const isImplied = ({ strength, texts }: Claim): boolean =>
    hasSuccessor || (strength === 'existence' && added.length > 0) || isMentioned(texts, newTexts)
  return removed
    .filter((claim) => (isExact(claim) ? lostValues.has(claim) : !isImplied(claim)))
    .map(({ matcher, place }) => `the ${matcher}() that was at ${place} is gone or looser`)
}

/** Gives each lost claim a successor, the likeliest pairs first, and returns those left without one. */
function unmatched(lost: Claim[], added: Claim[], newTexts: string): Claim[] {
  const lostBySubject = groupBy(lost, ({ subject }) => subject)
  const successors = added.filter((claim) => canSucceed(claim, lostBySubject.get(claim.subject)?.[0]))
  const room = new Map(successors.map((claim) => [claim, claim.isReused ? Number.POSITIVE_INFINITY : claim.parts]))
  const hasRoom = (claim: Claim): boolean => (room.get(claim) ?? 0) > 0
  const pairBy = (claims: Claim[], keyOf: (claim: Claim) => string, usesUp = false): Claim[] => {
    const groups = groupBy(successors.filter(hasRoom), keyOf)
    return claims.filter((claim) => {
      const group = groups.get(keyOf(claim)) ?? []
      const successor = keyOf(claim) === '' ? undefined : group.at(-1)
      if (!successor) return true
      room.set(successor, usesUp && !successor.isReused ? 0 : (room.get(successor) ?? 0) - 1)
      if (!hasRoom(successor)) group.pop()
      return false
    })
  }

  let left = pairBy(lost, ({ subject, expected }) => expected && `${subject} ${expected}`, true)
  left = pairBy(left, ({ expected }) => expected, true)
  const texts = [...successors.filter(hasRoom).flatMap((claim) => claim.texts), newTexts].join('\n')
  left = pairBy(left, ({ subject }) => subject)
  // Comparing a whole list checks its length too.
  const comparesList = successors.some(({ parts, expected }) => parts > 1 || expected.startsWith('ArrayExpression'))
  left = left.filter((claim) => !isMentioned(claim.texts, texts) && !(claim.isSize && comparesList))
  return pairBy(left, () => 'any')
}

/** `lost` is a claim that was made about the same subject. */
function canSucceed({ strength, matcher, isReused }: Claim, lost: Claim | undefined): boolean {
  if (!lost) return strength === 'value' || strength === 'indirect'
  // Playwright's toBeVisible() fails unless exactly one element matches.
  if (matcher === 'toBeVisible' && lost.matcher === 'toHaveCount' && lost.expected === '1') return true
  const keepsOneItem = /^toContain(Equal)?$/.test(matcher) && /^to(Strict)?Equal$/.test(lost.matcher) && !isReused
  return strength === 'value' && !keepsOneItem
}

function isExact({ strength }: Claim): boolean {
  return strength === 'value'
}

/** A text of a character or two turns up anywhere by chance. */
function isMentioned(texts: string[], haystack: string): boolean {
  return texts.some(({ length }) => length > 2) && texts.every((text) => haystack.includes(text))
}

function textChecks(scripts: Script[]): { identity: string }[] {
  return scripts
    .flatMap(({ calls }) => calls.filter(({ node }) => TEXT_CHECK.test(calledName(node))))
    .map(({ node }) => ({
      identity: (calledName(node) === 'waitFor' ? [node] : node.arguments).flatMap(textsIn).join('\n'),
    }))
}

function functionNames(scripts: Script[]): Set<string | undefined> {
  const nodes = scripts.flatMap((script) => script.nodes)
  return new Set(nodes.flatMap(({ node, ancestors }) => (isFunction(node) ? functionName(node, ancestors.at(-1)) : [])))
}
