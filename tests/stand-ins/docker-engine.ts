// As much of Docker's Engine API as Compose needs to bring a project up and down. Its containers run nothing.
import { createServer } from 'node:http'
import { onTestFinished } from 'vitest'
import { startApi } from './server.js'

export async function startEngine() {
  const made = { containers: [], networks: [], volumes: [] }
  const started = []
  const gone = [404, { message: 'No such object' }]
  const find = (kind, id) => made[kind].find(({ Id, Name }) => Id === id || Name.replace('/', '') === id)
  const withOne = (kind, id, act) => (find(kind, id) ? act(find(kind, id)) : gone)
  const add = (kind, object) => [
    201,
    made[kind][made[kind].push({ Id: crypto.randomUUID().replaceAll('-', ''), ...object }) - 1],
  ]
  const listed = (kind, query) => {
    const { label = {}, name = {} } = JSON.parse(query.get('filters') ?? '{}')
    const has = ({ Labels }, [key, value]) => key in Labels && (value === undefined || Labels[key] === value)
    return made[kind].filter(
      (object) =>
        Object.keys(label).every((wanted) => has(object, wanted.split('='))) &&
        Object.keys(name).every((wanted) => new RegExp(wanted).test(object.Name)),
    )
  }
  const stop = (container) => {
    container.state = 'exited'
    container.server?.close().closeAllConnections()
    container.attached?.end()
    return [204]
  }
  const remove =
    (kind) =>
    ({ id }) =>
      withOne(kind, id, (object) => {
        if (kind === 'containers') stop(object)
        made[kind].splice(made[kind].indexOf(object), 1)
        return [204]
      })
  const ping = () => [200, 'OK', { 'api-version': '1.47', ostype: 'linux' }]
  const routes = {
    'GET /version': () => [200, { Version: '27.0.0', ApiVersion: '1.47', Os: 'linux', Arch: 'amd64' }],
    'GET /info': () => [200, { OSType: 'linux' }],
    'GET /images/(.+)/json': () => [200, { Id: 'sha256:0', Os: 'linux', Architecture: 'amd64' }],
    'GET /networks': ({ query }) => [200, listed('networks', query)],
    'GET /networks/(.+)': ({ id }) => withOne('networks', id, (network) => [200, network]),
    'POST /networks/create': ({ body }) => add('networks', body),
    'DELETE /networks/(.+)': remove('networks'),
    'GET /volumes': ({ query }) => [200, { Volumes: listed('volumes', query) }],
    'GET /volumes/(.+)': ({ id }) => withOne('volumes', id, (volume) => [200, volume]),
    'POST /volumes/create': ({ body }) => add('volumes', body),
    'DELETE /volumes/(.+)': remove('volumes'),
    'POST /containers/create': ({ body, query }) => {
      return add('containers', { Name: `/${query.get('name')}`, Labels: body.Labels, body, state: 'created' })
    },
    'GET /containers/json': ({ query }) => [
      200,
      listed('containers', query).map(({ Id, Name, Labels, state, body }) => ({
        ...{ Id, Names: [Name], Labels, State: state },
        NetworkSettings: { Networks: networksOf(body) },
        Mounts: (body.HostConfig.Binds ?? []).map((bind) => ({ Type: 'volume', Name: bind.split(':')[0] })),
      })),
    ],
    'GET /containers/(.+)/json': ({ id }) =>
      withOne('containers', id, ({ Id, Name, body, state }) => {
        const State = { Status: state, Running: state === 'running', Health: body.Healthcheck && { Status: 'healthy' } }
        return [
          200,
          {
            Id,
            Name,
            State,
            Config: body,
            HostConfig: body.HostConfig,
            NetworkSettings: { Networks: networksOf(body) },
          },
        ]
      }),
    'POST /containers/(.+)/start': ({ id }) =>
      withOne('containers', id, async (container) => {
        const { body, Labels } = container
        if (container.state !== 'running') started.push({ service: Labels['com.docker.compose.service'], ...body })
        container.state = 'running'
        for (const { HostIp, HostPort } of Object.values(body.HostConfig.PortBindings ?? {}).flat()) {
          container.server ??= createServer((_, response) => response.end(body.Image)).listen(HostPort, HostIp)
        }
        return body.HostConfig.AutoRemove ? remove('containers')({ id }) : [204]
      }),
    'POST /containers/(.+)/wait': () => [200, { StatusCode: 0 }],
    'POST /containers/(.+)/stop': ({ id }) => withOne('containers', id, stop),
    'DELETE /containers/(.+)': remove('containers'),
  }
  const networksOf = (body) =>
    Object.fromEntries(
      Object.keys(body.NetworkingConfig?.EndpointsConfig ?? {}).map((name) => [
        name,
        { NetworkID: find('networks', name)?.Id },
      ]),
    )
  const api = await startApi({
    isAllowed: () => true,
    errorOf: (_, message) => ({ message }),
    routes: {
      '(HEAD|GET) /_ping': ping,
      ...Object.fromEntries(
        Object.entries(routes).map(([route, handle]) => [route.replace(' ', ' /v[\\d.]+'), handle]),
      ),
    },
  })
  api.server.on('upgrade', ({ url }, socket) => {
    find('containers', url.split('/')[3]).attached = socket.on('error', () => {})
    socket.write('HTTP/1.1 101 UPGRADED\r\nConnection: Upgrade\r\nUpgrade: tcp\r\n\r\n')
  })
  onTestFinished(() => made.containers.forEach(stop))
  return { ...api, made, started, env: { DOCKER_HOST: api.url.replace('http', 'tcp') } }
}
