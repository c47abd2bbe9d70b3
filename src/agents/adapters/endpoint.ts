/** The root that an OpenAI client takes. A bare host gets `/v1`. */
export function apiRootOf(baseUrl: string): string {
  return new URL(baseUrl).pathname === '/' ? new URL('/v1', baseUrl).href : baseUrl
}

/** The root for a client that adds the API's version itself. */
export function unversionedRootOf(baseUrl: string): string {
  return baseUrl.replace(/(\/v1(beta)?)?\/*$/, '')
}
