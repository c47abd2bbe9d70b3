/** Gemini's compatible endpoint wraps an error in an array, of which the OpenAI client keeps no word. */
export async function fetchWithPlainErrors(input: string | URL | Request, init?: RequestInit): Promise<Response> {
  const response = await fetch(input, init)
  if (response.ok || response.body === null) return response
  const body = (await response.text()).replace(/^\s*\[([\s\S]*)\]\s*$/, '$1')
  return new Response(body, response)
}
