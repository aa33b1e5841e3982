// Asking the service. The key is held in memory only.

const headers = { "Sayback-Page": "1" }; // so that a message names the page's own controls

export function useKey(key) {
  if (!/^[!-~]+$/.test(key)) throw new Error("A key has only ASCII letters, digits and punctuation.");
  headers.Authorization = `Bearer ${key}`;
}

let askForKey, asking;

// From now on, a request that lacks the right key waits for `dialog` to get one, and is then sent again.
export const onMissingKey = (dialog) => (askForKey = dialog);

function failure({ place, cause, remedy }) {
  return new Error(`${place ? `${place}: ${cause}` : cause[0].toUpperCase() + cause.slice(1)}. ${remedy}`);
}

export async function send(route, body, signal) {
  let response;
  const key = headers.Authorization;
  try {
    response = await fetch(route, { method: body === undefined ? "GET" : "POST", headers, body, signal });
  } catch (error) {
    throw signal?.aborted ? error : new Error("The service does not answer. Once it is started again, try once more.");
  }
  if (response.ok) return response;
  if (response.status === 401 && askForKey) {
    if (key === headers.Authorization) await (asking ??= askForKey(Boolean(key)).finally(() => (asking = null)));
    return send(route, body, signal);
  }
  const unexplained = { cause: `the answer has status ${response.status}`, remedy: "Try again." };
  throw Object.assign(failure(await response.json().catch(() => unexplained)), { status: response.status });
}

// Its status is 503 while the judge is loading. Other requests are taken by then, and wait for it.
export const health = async () => (await fetch("health")).json();

export async function readRows({ name, content, layout }, signal) {
  return (await send(`rows?${new URLSearchParams([...layout, ["name", name]])}`, new Blob([content]), signal)).json();
}

export const ask = async (route, body, signal) => (await send(route, JSON.stringify(body), signal)).json();
