import { DATA_ID, type PageData } from '../page-data.js'
import { redrawCharts } from './charts.js'
import { button, choice, fill, h, note } from './dom.js'
import { overview } from './overview.js'
import { followTrialLinks } from './trial-dialog.js'

function themeButton(): HTMLElement {
  const system = matchMedia('(prefers-color-scheme: dark)')
  const { dataset } = document.documentElement
  const apply = (isDark: boolean): void => {
    dataset.theme = isDark ? 'dark' : 'light'
    fill(toggle, isDark ? 'Light theme' : 'Dark theme')
    redrawCharts()
  }
  const toggle = button('', () => apply(dataset.theme !== 'dark'))
  system.addEventListener('change', () => apply(system.matches))
  apply(system.matches)
  return toggle
}

const data: PageData = JSON.parse(document.getElementById(DATA_ID)?.textContent ?? '')
const theme = themeButton()
const main = h('main', {}, note('This run has no trials.'))
const layers = choice(
  'Results to show',
  data.layers,
  ({ proxyNote }) => (proxyNote ? 'Calibration data' : 'Real agents'),
  (layer) => fill(main, overview(data, layer)),
)
const title = h('div', {}, h('h1', {}, 'QA benchmark ', h('span', {}, data.runId)), note(data.facts.join(' · ')))

document.title = `QA benchmark ${data.runId}`
document.body.append(h('header', {}, title, layers, theme), main)
followTrialLinks(data)
