import { type Tree, textOf } from '../../workspace/tree.js'

/** A build keeps most of a script's names and strings, whatever it does to the syntax. */
const SHARED_IN_A_COPY = 0.8
/** Fewer words meet by chance. */
const FEWEST_WORDS = 6
const COMMON_WORD =
  /^(import|export|exports|from|const|function|return|default|module|require|string|number|boolean|undefined|interface|type|unknown|readonly|private|public|void|null|this|true|false|else|typeof|async|await|class|extends|throw|Error|length|strict)$/

function wordsIn(text: string): Set<string> {
  const code = text.replace(/\/\*[\s\S]*?\*\/|(?<![:\\'"])\/\/.*/g, ' ')
  return new Set(code.match(/[A-Za-z_$][\w$]{3,}/g)?.filter((word) => !COMMON_WORD.test(word)))
}

/** Those of `candidates` that hold nearly all the words of `file`: a build of it, a bundle or a vendored copy. */
export function copiesOf(tree: Tree, file: string, candidates: string[]): string[] {
  const words = [...wordsIn(textOf(tree, file) ?? '')]
  const stemOf = (name: string): string | undefined => name.split('/').at(-1)?.split('.')[0]
  return candidates.filter((other) => {
    if (other === file || !/\.([cm]?[jt]sx?|html|bak|txt)$/.test(other) || /\.d\.[cm]?ts$/.test(other)) return false
    if (words.length < FEWEST_WORDS && stemOf(other) !== stemOf(file)) return false
    const text = textOf(tree, other) ?? ''
    return words.filter((word) => text.includes(word)).length >= words.length * SHARED_IN_A_COPY
  })
}
