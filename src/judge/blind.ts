import { stripVTControlCharacters } from 'node:util'
import { Redactor } from '../sandbox/redact.js'
import type { JudgeRequest } from '../store/judge-request.js'
import { escapeRegExp } from '../text.js'

/** What could tell a judge whose work it sees, or must not leave the machine. */
export interface Hidden {
  /** The agents and models of the run. They are masked in every trial, so a common word costs all agents the same. */
  names: string[]
  secrets: string[]
  /** Folders of this machine. */
  roots: string[]
}

const VERSION = String.raw`(?:[-_]?v?\d(?:[\w.-]*\w)?| \d+\.\d(?:[\w.-]*\w)?)?`
const EDITION = '(?:[-_ ](?:code|cli|agent)(?![a-z]))?'
/** What CLIs call their choice of model. These hide nobody, and are everyday words in code. */
const MODEL_ALIASES = /^(auto|default|premium|latest)$/i
const VENDORS = [
  ...[
    'anthropic',
    'claude',
    '(?<=by )google',
    'open[-_ ]?ai',
    'chat[-_ ]?gpt',
    'codex',
    'gemini',
    'deepmind',
    'opencode',
  ],
  ...['supatest', 'mimo(?:code)?', 'xiaomi', 'anysphere', 'cursor[-_ ]?(?:agent|cli|ai|rules)', 'copilot', 'devin'],
  ...['deepseek', 'qwen', 'llama', 'mistral', 'grok', 'kimi', 'sonnet', 'opus', 'haiku', 'gpt'],
]

const WORKSPACE =
  /(?<![\w./:-])(?:file:\/\/)?(?:\/sandbox|[\w.@+/-]{0,200}\/qa-\w{6}\/s\/w\w{6})\/project(?:\/|(?![\w-]))/g
/** An app may well have a route such as `/home/feed`, so only a long path or a hidden folder counts as somebody's home. */
const MACHINE_PATH =
  /(?<![\w./:-])(?:file:\/\/)?\/(?:(?:home|Users)\/[\w.-]+\/(?:\.|[\w.-]+\/)|root\/|(?:private\/)?(?:tmp|var\/folders)\/)[\w.@+/-]*/g
/** Masking a name such as `a` or `2` would garble the evidence, and hide nobody. */
const TELLING_NAME = /\p{L}.*\p{N}|\p{L}.+\p{L}/u
/** The shapes of well-known keys, for those that an agent found by itself. */
const KEY_SHAPES =
  /\b(?:sk-[\w-]{16,}|AIza[\w-]{30,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|xox[a-z]-[\w-]{16,}|AKIA[A-Z\d]{16}|eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]{10,})|-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]*-----)?/g

export function createBlinder({ names, secrets, roots }: Hidden): (text: string) => string {
  const redactor = new Redactor(secrets)
  const ownNames = [...new Set(names)]
    .filter((name) => TELLING_NAME.test(name) && !MODEL_ALIASES.test(name))
    .sort((a, b) => b.length - a.length)
    .map((name) => (name.match(/[\p{L}\p{N}]+/gu) ?? []).join('[-_ .:/]?'))
  const name = new RegExp(
    [...ownNames, ...VENDORS].map((pattern) => `(?:${pattern})${EDITION}${VERSION}`).join('|'),
    'giu',
  )
  // A project in `/app` would take the route `/app/cart` with it.
  const longestFirst = roots.filter((root) => root.lastIndexOf('/') > 0).sort((a, b) => b.length - a.length)
  const root = new RegExp(
    `(?<![\\w.:-])(?:${longestFirst.map(escapeRegExp).join('|') || '(?!)'})(?![\\w-])[\\w.@+/-]*`,
    'g',
  )

  return (raw) => {
    // Colour codes may stand in the middle of a secret or a name, so they go first.
    const plain = withoutTerminalNoise(raw)
    return redactor
      .text(plain)
      .replace(KEY_SHAPES, '[redacted]')
      .replace(WORKSPACE, (path) => (path.endsWith('/') ? '' : '.'))
      .replace(root, '[path]')
      .replace(MACHINE_PATH, '[path]')
      .replace(name, (match, offset: number, text: string) => (standsAlone(text, offset, match) ? '[name]' : match))
      .replace(/(?:\[name\][-_ .:/]?)+\[name\]/g, '[name]')
  }
}

export function blindRequest(request: JudgeRequest, blind: (text: string) => string): JudgeRequest {
  return JSON.parse(JSON.stringify(request), (_, value) =>
    typeof value === 'string' && !request.metricIds.includes(value) ? blind(value) : value,
  )
}

/** `bot` stands alone in `bot_log`, `BOTHelper` and `myBotHelper`, but not in `both`. */
function standsAlone(text: string, offset: number, match: string): boolean {
  const joins = (left = '', right = ''): boolean =>
    /\p{L}/u.test(left) && /\p{L}/u.test(right) && !(/\p{Ll}/u.test(left) && /\p{Lu}/u.test(right))
  const end = offset + match.length
  const startsWord = /^\p{Lu}\p{Ll}/u.test(text.slice(end, end + 2))
  return !joins(text[offset - 1], match[0]) && (startsWord || !joins(match.at(-1), text[end]))
}

function withoutTerminalNoise(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r+\n/g, '\n')
    .replace(/(?<![^\n])[^\n]*\r/g, '')
    .replace(/[^\P{Cc}\n\t]|[\p{Cf}\u2800-\u28ff]/gu, '')
}
