// A request is { path, body }, and a GET has no body. Paths are relative, to work behind a proxy.

const KEY = "tokenserve-api-key";

export const setKey = (key) => sessionStorage.setItem(KEY, key);

export async function send({ path, body }, signal) {
  const key = sessionStorage.getItem(KEY);
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    headers: key ? { authorization: `Bearer ${key}` } : {},
    body: body && JSON.stringify(body),
    signal,
  });
  if (response.status === 401) {
    sessionStorage.removeItem(KEY);
    document.dispatchEvent(new Event("unauthorized"));
    throw new Error(key ? "That API key was refused." : "This server needs an API key.");
  }
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error.message);
  return answer;
}

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** The key itself stays out of the clipboard. */
export function asCurl({ path, body }) {
  const lines = [`curl ${quoted(new URL(path, location.href).href)}`];
  if (sessionStorage.getItem(KEY)) lines.push('-H "Authorization: Bearer $TOKENSERVE_API_KEY"');
  if (body) lines.push(`-d ${quoted(JSON.stringify(body))}`);
  return lines.join(" \\\n  ");
}
