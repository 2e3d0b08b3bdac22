// Reads the listings and pages, and tells what has happened to each since it was last read. A result holds the time
// at which its method ran, and Stampede's endpoint says for how long its entry is kept.
import {SECONDS, byId, request} from './common.js';

const PATHS = ['listings/1', 'listings/2', 'listings/3', 'pages/1', 'pages/5', 'pages/9'];

const CLOCK = new Intl.DateTimeFormat('en-GB', {
  hour: '2-digit', minute: '2-digit', second: '2-digit', fractionalSecondDigits: 3,
});

async function read(path) {
  const result = await request(path, {seconds: SECONDS});
  const [name, key] = path.split('/');
  const {entries: [entry]} = await request(`actuator/stampede/${name}?key=${key}`, {seconds: SECONDS});
  // A result without an entry has been evicted already, so it will not expire.
  return {path, ...result, lifetime: entry ? entry.ageMillis + entry.refreshInMillis : Infinity};
}

/** Reads one result at a time: six slow requests would leave the browser no connection for the status line. */
export async function readAll() {
  const results = [];
  for (const path of PATHS) {
    results.push(await read(path));
  }
  return results;
}

/** Returns why a later reading of a result differs from an earlier one, or undefined if it does not. */
export function whyReloaded(earlier, later) {
  if (!earlier || earlier.computedAt === later.computedAt) {
    return undefined;
  }
  return new Date(later.computedAt) - new Date(earlier.computedAt) < earlier.lifetime ? 'evicted' : 'expired';
}

function row(product, editedId) {
  const item = document.createElement('li');
  item.classList.toggle('edited', product.id === editedId);
  for (const text of [product.name, product.price.toFixed(2)]) {
    item.appendChild(document.createElement('span')).textContent = text;
  }
  return item;
}

function card(result, editedId) {
  const made = byId('result').content.firstElementChild.cloneNode(true);
  Object.assign(made.querySelector('a'), {href: result.path, textContent: `/${result.path}`});
  if (result.verdict) {
    made.classList.add(result.verdict);
    made.querySelector('.verdict').textContent = result.verdict;
  }
  const shown = result.products ?? [result.product, ...result.more];
  made.querySelector('ul').append(...shown.map(product => row(product, editedId)));
  made.querySelector('time').textContent = CLOCK.format(new Date(result.computedAt));
  return made;
}

export function showCards(results, editedId) {
  for (const kind of ['listings', 'pages']) {
    const ofKind = results.filter(result => result.path.startsWith(kind));
    byId(kind).replaceChildren(...ofKind.map(result => card(result, editedId)));
  }
}
