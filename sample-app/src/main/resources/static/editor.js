// Edits a product, and shows which results were computed again. Each result holds the time at which its method ran,
// so the page reads them all before and after the edit, and compares those times.
import {byId, request, say, showProblem} from './common.js';

const PATHS = ['listings/1', 'listings/2', 'listings/3', 'pages/1', 'pages/5', 'pages/9'];

// During a run, a query may wait for a connection for the pool's whole timeout of 30 seconds.
const SECONDS = 35;

const CLOCK = new Intl.DateTimeFormat('en-GB', {
  hour: '2-digit', minute: '2-digit', second: '2-digit', fractionalSecondDigits: 3,
});

/** The products that can be edited, by id. */
let products = new Map();
let saving = false;

/** Whether the results have yet to be read, or may no longer be what the application holds. */
let outdated = true;

/** How many edits have begun. An edit reads the results itself, so it overrules a reading that was under way. */
let edits = 0;

/** Reads one result at a time: six slow requests would leave the browser no connection for the status line. */
async function readAll() {
  const results = [];
  for (const path of PATHS) {
    results.push({path, ...await request(path, {seconds: SECONDS})});
  }
  return results;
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

function fillForm() {
  const product = products.get(Number(byId('product').value));
  byId('name').value = product.name;
  byId('price').value = product.price.toFixed(2);
}

function showResults(results, editedId) {
  for (const kind of ['listings', 'pages']) {
    const ofKind = results.filter(result => result.path.startsWith(kind));
    byId(kind).replaceChildren(...ofKind.map(result => card(result, editedId)));
  }
  products = new Map(results.flatMap(result => result.products ?? []).map(product => [product.id, product]));
  const chosen = Number(byId('product').value);
  byId('product').replaceChildren(
      ...[...products.values()].map(({id, name}) => new Option(`${id}: ${name}`, id, false, id === chosen)));
}

async function save(id, change) {
  const before = await readAll();
  await request(`products/${id}`, {method: 'PUT', body: change, seconds: SECONDS});
  const after = (await readAll()).map((result, i) =>
      ({...result, verdict: result.computedAt === before[i].computedAt ? 'stayed' : 'reloaded'}));
  showResults(after, id);
  outdated = false;
  const reloaded = after.filter(result => result.verdict === 'reloaded').length;
  say('edit-status', `After the edit of product ${id}, ${reloaded} of these results reloaded and ${after.length - reloaded} stayed.`);
}

/** Drops what was read from an application that has since restarted. */
export function forgetResults() {
  outdated = true;
  ['listings', 'pages', 'product', 'edit-status'].forEach(id => byId(id).replaceChildren());
}

/** Reads the results if those on the page are missing or may be out of date. */
export async function updateResults() {
  if (!outdated || saving) {
    return;
  }
  const empty = byId('product').length === 0;
  const editsBefore = edits;
  const reading = await readAll().then(results => ({results}), error => ({error}));
  if (edits !== editsBefore) {
    return;
  }
  if (reading.error) {
    say('edit-status', `The results could not be read. ${reading.error.message}`);
    return;
  }
  showResults(reading.results);
  outdated = false;
  say('edit-status', 'Change a product to see which of these results reload.');
  if (empty) {
    fillForm();
  }
}

byId('product').addEventListener('change', fillForm);

byId('edit').addEventListener('submit', async event => {
  event.preventDefault();
  if (saving) {
    return;
  }
  edits++;
  byId('save').ariaDisabled = saving = true;
  say('edit-problem', '');
  say('edit-status', 'Saving…');
  try {
    await save(Number(byId('product').value), {name: byId('name').value, price: byId('price').valueAsNumber});
  } catch (error) {
    outdated = true;
    say('edit-status', '');
    showProblem('edit-problem', error, 'The application did not answer, so the edit may not have been saved.');
  } finally {
    byId('save').ariaDisabled = saving = false;
  }
});
