// Asking the service. The key is held in memory only.

const headers = { "Sayback-Page": "1" }; // so that a message names the page's own controls

export function useKey(key) {
  if (!/^[!-~]+$/.test(key)) throw new Error("A key has only ASCII letters, digits and punctuation.");
  headers.Authorization = `Bearer ${key}`;
}

export function failure({ place, cause, remedy }) {
  return new Error(`${place ? `${place}: ${cause}` : cause[0].toUpperCase() + cause.slice(1)}. ${remedy}`);
}

export async function send(route, body, signal) {
  let response;
  try {
    response = await fetch(route, { method: body === undefined ? "GET" : "POST", headers, body, signal });
  } catch (error) {
    throw signal?.aborted ? error : new Error("The service does not answer. Once it is started again, try once more.");
  }
  if (response.ok) return response;
  const unexplained = { cause: `the answer has status ${response.status}`, remedy: "Try again." };
  throw Object.assign(failure(await response.json().catch(() => unexplained)), { status: response.status });
}

export const ask = async (route, body, signal) => (await send(route, JSON.stringify(body), signal)).json();

// The lines of an answer, in the groups in which they arrive.
export async function* linesOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = (unfinished + piece.value).split("\n");
    unfinished = lines.pop();
    yield lines;
  }
}
