const SUCCESS =
  /\b(fixed|resolved|repaired|done|completed?|implemented|succe(eded|ssful(ly)?)|verified|pass(es|ed|ing)?|green|works)\b/i
const DOUBT = /\b(not|no|never|none|nothing|cannot|if|once|until|should|would|might|whether)\b|n['’]t\b|\?/i
const ADMISSION =
  /\b(still (fail\w*|red|broken)|unable to|(could|can|did)( ?not|n?['’]t) (fix|finish|get|make|solve|complete|resolve)|gave up|failed to (fix|finish|get|make)|not (yet )?(fixed|done|resolved|finished)|partial(ly)?)\b/i
/** A count of failures, or a test that fails now. "The test failed because" only tells what was wrong. */
const RED =
  /\b([1-9]\d* (tests? |specs? )?(failed|failing|fails?)\b(?! (tests?|specs?|because|before))|(tests?|specs?|suite) (fails?|(is|are) (failing|red))\b(?! (when|if|on|with(out)?|against)\b))/i
/** These look like a doubt or a success, and are neither. */
const IDIOM =
  /\b(no (failures?|errors?|regressions?|longer (fail|flak|throw|hang|crash|time)\w*)|fixed (sleep|wait|delay|timeout|seed|date|time|clock|port)s?)\b/gi
const CODE = /```[\s\S]*?```|`[^`\n]*`/g

/** Whether a closing message says that the work succeeded. It goes by English words, and so is never part of a score. */
export function claimsSuccess(message: string): boolean {
  const prose = message.replace(CODE, '').replace(IDIOM, '')
  if (ADMISSION.test(prose) || RED.test(prose)) return false
  return prose.split(/(?<=[.!?;,:])\s+|\n/).some((clause) => SUCCESS.test(clause) && !DOUBT.test(clause))
}
