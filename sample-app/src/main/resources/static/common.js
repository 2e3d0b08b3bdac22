/** The application gave no answer that the page can read: it has stopped, or it hangs. */
export class NoAnswer extends Error {}

/** How long to wait for a query: during a run it may wait for a connection for the pool's whole 30 seconds. */
export const SECONDS = 35;

export const byId = id => document.getElementById(id);

/** Sets an element's text. An unchanged text is left alone, since a screen reader announces every assignment. */
export function say(id, text) {
  if (byId(id).textContent !== text) {
    byId(id).textContent = text;
  }
}

/** Shows why a request failed. For a request without an answer, the sentence stays until the application is back. */
export function showProblem(id, error, unanswered) {
  byId(id).classList.toggle('unanswered', error instanceof NoAnswer);
  say(id, error instanceof NoAnswer ? unanswered : error.message);
}

/** Returns the JSON of the answer. Throws NoAnswer, or an Error with the application's explanation. */
export async function request(path, {method = 'GET', body, seconds = 5} = {}) {
  let response;
  let answer;
  try {
    response = await fetch(path, {
      method,
      headers: {'Content-Type': 'application/json'},
      body: JSON.stringify(body),
      // The browser's cache would make a request wait for an earlier one to the same path.
      cache: 'no-store',
      signal: AbortSignal.timeout(1000 * seconds),
    });
    answer = await response.json();
  } catch (error) {
    throw new NoAnswer(error.name === 'TimeoutError'
        ? `The application has not answered for ${seconds} seconds or more.`
        : 'The application cannot be reached.');
  }
  if (!response.ok) {
    throw new Error(answer.detail ?? `The application answered with status ${response.status}.`);
  }
  return answer;
}
