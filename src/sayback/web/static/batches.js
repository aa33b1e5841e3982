// Sending a file's rows to the service, a few at a time.

import { ask } from "./service.js";

const MOST = 64; // rows in a request
const BRISK = 1000; // milliseconds: an edit waits for the request before it, so a slower one is halved

// `next(n)` gives up to n rows that are still to do, and `take` gets them with their pairs and their results.
// A row that the service refuses is found by halving, and gets the reason as its problem.
export async function inBatches({ route, body, next, take, signal }) {
  let size = 1;
  for (let rows = next(size); rows.length; rows = next(size)) {
    const [pairs, start] = [rows.map((row) => row.pair), performance.now()];
    let results;
    try {
      ({ results } = await ask(route, body(pairs), signal));
    } catch (error) {
      if (![400, 413, 500].includes(error.status)) throw error;
      size = Math.ceil(rows.length / 2);
      if (rows.length > 1) continue;
      const problems = [{ kind: "malformed", score: 1, message: error.message.replace(/^\w+, item 1: /, "") }];
      results = [{ isRefusal: true, record: {}, text: "", verified: false, problems, allowed: [], score: 0, evidence: [], checked_by: "none" }];
    }
    take(rows, pairs, results);
    size = performance.now() - start < BRISK ? Math.min(MOST, 2 * size) : Math.ceil(size / 2);
  }
}
