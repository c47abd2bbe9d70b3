import { points } from '../../format.js'
import { type Pack, type PageData, packId, TRIALS_PER_PACK } from '../page-data.js'
import { button, type Child, fill, h, note } from './dom.js'
import { linkedTitle, linkTo } from './links.js'
import { trialView } from './trial-view.js'

/** Shows the trial that the address names, so a link, Back and Forward all work. */
export function followTrialLinks(data: PageData): void {
  const dialog = h('dialog', { 'aria-labelledby': 'trial-title' })
  document.body.append(dialog)

  const show = async (): Promise<void> => {
    const title = linkedTitle()
    if (title === null) return dialog.close()
    const index = data.trials.findIndex((trial) => trial.title === title)
    const content = index === -1 ? note('This report has no such trial.') : await load(index)
    if (title !== linkedTitle()) return
    const heading = h('h2', { id: 'trial-title', tabindex: '-1' }, title)
    const close = button('Close', () => dialog.close())
    fill(dialog, h('header', {}, heading, close), h('div', { class: 'trial' }, siblings(data, index), content))
    if (!dialog.open) dialog.showModal()
    dialog.scrollTop = 0
    heading.focus()
  }

  dialog.addEventListener('click', ({ target }) => target === dialog && dialog.close())
  dialog.addEventListener('close', () => {
    if (!dialog.open && linkedTitle() !== null) history.pushState(null, '', location.href.replace(/#.*/, ''))
  })
  addEventListener('hashchange', show)
  void show()
}

async function load(index: number): Promise<Child> {
  try {
    const { prompts, trials } = await unpack(Math.floor(index / TRIALS_PER_PACK))
    const details = trials[index % TRIALS_PER_PACK]
    return details && trialView(details, details.prompt === null ? undefined : prompts[details.prompt])
  } catch (error) {
    return note(`This trial could not be read from the file: ${error}`)
  }
}

function unpack(pack: number): Promise<Pack> {
  const binary = atob(document.getElementById(packId(pack))?.textContent ?? '')
  const bytes = Uint8Array.from(binary, (character) => character.charCodeAt(0))
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).json()
}

/** The other trials of the same eval. */
function siblings({ layers, trials }: PageData, current: number): Child {
  const ofEval = layers
    .flatMap(({ grid }) => grid.rows.map(({ cells }) => cells.flatMap((cell) => cell.trials)))
    .find((indexes) => indexes.includes(current))
  const links = (ofEval ?? []).map((index) => {
    const trial = trials[index]
    if (!trial) return null
    const state = { class: `badge ${trial.result}`, 'aria-current': index === current ? 'true' : undefined }
    const outcome = trial.score === null ? trial.result : points(trial.score)
    return h('a', { href: linkTo(trial), ...state }, `${trial.agent} r${trial.repetition} · ${outcome}`)
  })
  return links.length > 1 && h('nav', { 'aria-label': 'Trials of this eval' }, links)
}
