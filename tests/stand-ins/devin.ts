// Devin's API, written from its reference. The routes under v3beta1 follow the client in momentic-ai/qa-bench.
import { startApi } from './server.js'

export const DEVIN_KEY = 'cog_made_up_0123456789abcdef'

/** `work(session)` is called at each poll of a running session, and changes it as Devin would. */
export async function startDevin(work = (_session) => {}) {
  const state = { sessions: [], profiles: [], repositories: [], notes: [], outpost: null }
  const errorOf = (_, detail) => ({ detail })
  const live = () => state.sessions.filter(({ status }) => status !== 'exit')
  const withSession = (id, act) => {
    const session = state.sessions.find(({ session_id }) => session_id === id)
    return session ? act(session) : [404, errorOf(404, 'No such session')]
  }
  // One to a page.
  const page = (items, query) => {
    if (Number(query.get('first')) > 200) return [422, errorOf(422, 'first is at most 200')]
    const at = Number(query.get('after'))
    const hasMore = at + 1 < items.length
    return [200, { items: items.slice(at, at + 1), has_next_page: hasMore, end_cursor: hasMore ? `${at + 1}` : null }]
  }
  const [v3, beta] = ['/v3/organizations/org-1', '/v3beta1/organizations/org-1']

  const api = await startApi({
    errorOf,
    isAllowed: (headers) => headers.authorization === `Bearer ${DEVIN_KEY}`,
    routes: {
      [`GET ${v3}/repositories`]: ({ query }) => page(state.repositories, query),
      [`GET ${v3}/knowledge/notes`]: ({ query }) => page(state.notes, query),
      [`GET ${beta}/default-platform`]: () => [200, { outpost_pool_id: state.outpost, platform: null }],
      [`GET ${beta}/security-profiles`]: ({ query }) => page(state.profiles, query),
      [`POST ${beta}/security-profiles`]: ({ body }) => {
        state.profiles.push({ ...body, profile_id: `p-${body.name}` })
        return [200, state.profiles.at(-1)]
      },
      [`DELETE ${beta}/security-profiles/(.+)`]: ({ id }) => {
        if (live().some(({ security_profile }) => security_profile?.profile_id === id))
          return [409, errorOf(409, 'In use')]
        state.profiles = state.profiles.filter(({ profile_id }) => profile_id !== id)
        return [204]
      },
      // It ignores the filter, so a client that trusted it would end other people's sessions.
      [`GET ${v3}/sessions`]: ({ query }) => page(state.sessions, query),
      [`POST ${v3}/sessions`]: ({ body }) => {
        const session = { ...body, session_id: `devin-${state.sessions.length}`, status: 'new', messages: [] }
        state.sessions.push(Object.assign(session, { acus_consumed: 0, structured_output: null }))
        return [200, session]
      },
      [`GET ${v3}/sessions/(.+)`]: ({ id }) =>
        withSession(id, async (session) => {
          if (session.status === 'new') Object.assign(session, { status: 'running', status_detail: 'working' })
          if (session.status === 'running') await work(session)
          return [200, session]
        }),
      [`POST ${v3}/sessions/(.+)/messages`]: ({ id, body }) =>
        withSession(id, (session) => [200, session.messages.push(body.message) && session]),
      [`DELETE ${v3}/sessions/(.+)`]: ({ id }) =>
        withSession(id, (session) => [200, Object.assign(session, { status: 'exit', status_detail: null })]),
    },
  })
  const env = { DEVIN_API_KEY: DEVIN_KEY, DEVIN_ORG_ID: 'org-1', BENCHMARK_DEVIN_BASE_URL: api.url }
  return { ...api, env, state, live }
}
