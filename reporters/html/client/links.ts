import type { TrialSummary } from '../page-data.js'

export function linkTo({ title }: TrialSummary): string {
  return `#${new URLSearchParams({ trial: title }).toString().replaceAll('%2F', '/')}`
}

export function linkedTitle(): string | null {
  return new URLSearchParams(location.hash.slice(1)).get('trial')
}
