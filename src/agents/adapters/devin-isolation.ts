import { z } from 'zod'
import { count } from '../../text.js'
import { VendorError } from '../../vendors/failures.js'
import type { DevinApi } from './devin-api.js'

const PROFILES = 'security-profiles'

const profileSchema = z.object({
  profile_id: z.string(),
  name: z.string(),
  enforcement_level: z.unknown().optional(),
  net_policy: z.object({ allow: z.array(z.object({ hostname: z.string().optional() })).nullish() }).nullish(),
  mcp_config: z.object({ servers: z.array(z.unknown()).nullish() }).nullish(),
})

/** What Devin would know beforehand, or where it would not be held to the app. */
export async function findLeak(api: DevinApi): Promise<string | undefined> {
  const [repositories, notes, platform] = await Promise.all([
    api.list('repositories', z.unknown()),
    api.list('knowledge/notes', z.unknown()),
    api.get('default-platform', z.object({ outpost_pool_id: z.string().nullish() })),
    // This shows that the key may manage them.
    api.list(PROFILES, profileSchema),
  ])
  const leaks = [
    ...(repositories.length > 0 ? ['has repositories connected'] : []),
    ...(notes.length > 0 ? [`has ${count(notes.length, 'knowledge note')}`] : []),
    ...(platform.outpost_pool_id ? ['runs on an outpost, where no network policy holds'] : []),
  ]
  if (leaks.length === 0) return undefined
  return `its organization ${leaks.join(' and ')}. Use an empty one, or set BENCHMARK_PREVENT_CHEATING=0.`
}

/** Gives the id of a profile under which Devin's machine reaches nothing but these servers. */
export async function createProfile(api: DevinApi, tag: string, origins: string[]): Promise<string> {
  const hostnames = [...new Set(origins.map((origin) => new URL(origin).hostname))].sort()
  const body = {
    ...{
      name: tag,
      enforcement_level: 'mandatory',
      net_policy: { allow: hostnames.map((hostname) => ({ hostname })) },
    },
    ...{ mcp_config: { servers: [] }, devin_mcp_read_only: true },
    ...{ git_access_level: 'read_only', remove_github_cli_token: true },
  }
  const profile = await api.send(`POST ${PROFILES}`, profileSchema, { body })
  const allowed = profile.net_policy?.allow?.map(({ hostname }) => hostname ?? '*').sort()
  const hasNoMcp = profile.mcp_config?.servers?.length === 0
  if (profile.enforcement_level !== 'mandatory' || !hasNoMcp || allowed?.join() !== hostnames.join())
    throw new VendorError('auth', 'Devin made another security profile than the one that was asked for')
  return profile.profile_id
}

export async function deleteProfiles(api: DevinApi, tag: string): Promise<void> {
  // A key that may not list them has made none.
  const profiles = await api.list(PROFILES, profileSchema).catch((error: VendorError) => {
    if (error.status !== 403 && error.status !== 404) throw error
    return []
  })
  for (const { name, profile_id: id } of profiles)
    if (name === tag) await api.delete(`${PROFILES}/${encodeURIComponent(id)}`)
}
