// Edits a product, and shows which results were computed again.
import {NoAnswer, SECONDS, byId, request, say} from './common.js';
import {readAll, showCards, whyReloaded} from './results.js';

/** Digits, with one or two more after a point or a comma. Anything else, such as 1,990, could mean two prices. */
const PRICE = /^\d+([.,]\d\d?)?$/;

/** The results that the cards show. */
let shown = [];

/** The products that can be edited, by id. */
let products = new Map();

/** What the form held before the user typed. Only a field that differs is sent, so others' edits stay. */
let untouched = {};

/** The edit that was sent and got no answer, until the page knows what became of it. */
let unanswered;

let saving = false;

/** Whether the results have yet to be read, or may no longer be what the application holds. */
let outdated = true;

/** How many edits have begun. An edit reads the results itself, so it overrules a reading that was under way. */
let edits = 0;

const chosenId = () => Number(byId('product').value);

function fillForm() {
  const product = products.get(chosenId());
  untouched = {name: product.name, price: product.price.toFixed(2)};
  byId('name').value = untouched.name;
  byId('price').value = untouched.price;
}

/** Returns the fields that the user has changed. Throws an Error that says what is wrong with the price. */
function typedChange() {
  const change = {};
  if (byId('name').value !== untouched.name) {
    change.name = byId('name').value;
  }
  const price = byId('price').value.trim();
  if (price !== untouched.price) {
    if (!PRICE.test(price)) {
      throw new Error('Write the price as 19.90 or 19,90, with no sign and no thousands separator.');
    }
    change.price = Number(price.replace(',', '.'));
  }
  return change;
}

function showResults(results, editedId) {
  const first = products.size === 0;
  const chosen = chosenId();
  shown = results;
  outdated = false;
  showCards(results, editedId);
  products = new Map(results.flatMap(result => result.products ?? []).map(product => [product.id, product]));
  byId('product').replaceChildren(
      ...[...products.values()].map(({id, name}) => new Option(`${id}: ${name}`, id, false, id === chosen)));
  if (first) {
    fillForm();
  }
}

/** Rethrows a request's failure, as a sentence about the edit if there was no answer. */
const explain = sentence => error => {
  throw error instanceof NoAnswer ? new Error(sentence) : error;
};

async function send(id, change) {
  const earlier = unanswered;
  try {
    await request(`products/${id}`, {method: 'PATCH', body: change, seconds: SECONDS});
  } catch (error) {
    if (error instanceof NoAnswer) {
      unanswered = {id, change};
      say('edit-unknown', `The application did not answer, so the edit of product ${id} may not have been saved.`);
      return false;
    }
    throw error;
  }
  if (earlier?.id === id) {
    unanswered = undefined;
    say('edit-unknown', '');
  }
  return true;
}

async function save(id, change) {
  const typed = {name: byId('name').value, price: byId('price').value};
  // This reloads whatever has expired, so that the edit's own evictions show.
  const before = await readAll().catch(explain('The application did not answer, so the edit was not sent.'));
  if (!await send(id, change)) {
    outdated = true;
    say('edit-status', '');
    return;
  }
  if (chosenId() === id) {
    untouched = {...typed, price: typed.price.trim()};
  }
  const read = await readAll().catch(explain('The edit was saved, but the results could not be read again.'));
  const after = read.map((result, i) =>
      ({...result, verdict: whyReloaded(before[i], result) ?? whyReloaded(shown[i], before[i]) ?? 'stayed'}));
  showResults(after, id);
  if (chosenId() === id && byId('name').value === typed.name && byId('price').value === typed.price) {
    fillForm();
  }
  const count = verdict => after.filter(result => result.verdict === verdict).length;
  say('edit-status', `Product ${id} is saved. Of these results, ${count('evicted')} were evicted, `
      + `${count('expired')} had expired and ${count('stayed')} stayed.`);
}

/** An edit without an answer may still be waiting in the application, so only its effect or a restart settles it. */
async function settleUnanswered() {
  const edit = unanswered;
  const restarted = edit?.restarted;
  const product = edit && await request(`products/${edit.id}`).catch(() => undefined);
  if (!product || edit !== unanswered) {
    return;
  }
  const saved = Object.entries(edit.change).every(([field, value]) => product[field] === value);
  if (saved || restarted) {
    unanswered = undefined;
    outdated = true;
    say('edit-unknown', saved
        ? `The edit of product ${edit.id} was saved after all.`
        : `The application has restarted without the edit of product ${edit.id}. Save it again.`);
  }
}

/** Drops what was read from an application that has since restarted. What the user has chosen and typed stays. */
export function forgetResults() {
  outdated = true;
  shown = [];
  untouched = {};
  if (unanswered) {
    unanswered.restarted = true;
  }
  showCards([]);
  say('edit-status', '');
}

/** Reads the results if those on the page are missing or may be out of date. */
export async function updateResults() {
  await settleUnanswered();
  if (!outdated || saving) {
    return;
  }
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
  say('edit-status', 'Change a product to see which of these results reload.');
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
  if (!unanswered) {
    say('edit-unknown', '');
  }
  say('edit-status', 'Saving…');
  try {
    await save(chosenId(), typedChange());
  } catch (error) {
    outdated = true;
    say('edit-status', '');
    say('edit-problem', error.message);
  } finally {
    byId('save').ariaDisabled = saving = false;
  }
});
