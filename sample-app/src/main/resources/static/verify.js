// Changes a row behind the cache's back, and shows how verifying hits finds and mends the old value.
import {SECONDS, byId, request, say, showProblem} from './common.js';

/** No card of the editor shows this product. */
const PRODUCT = 'products/100';

/** Stampede waits before it reports a difference, in case an eviction is on its way. */
const PATIENCE_MILLIS = 30000;

let running = false;

const cachedPrice = async () => (await request(PRODUCT, {seconds: SECONDS})).price.toFixed(2);

async function latestMismatch() {
  const {mismatches} = await request('actuator/stampede/products');
  return mismatches[0];
}

function step(text) {
  byId('verify-steps').appendChild(document.createElement('li')).textContent = text;
}

async function demonstrate() {
  const earlier = JSON.stringify(await latestMismatch());
  step(`The cache holds the price ${await cachedPrice()}.`);
  const row = await request(`${PRODUCT}/unannounced-rise`, {method: 'POST', seconds: SECONDS});
  const price = row.price.toFixed(2);
  step(`Plain SQL raises it to ${price}, and evicts nothing.`);
  const old = await cachedPrice();
  if (old === price) {
    step(`The entry happened to be loaded again, so the next call gives ${price}. Try once more.`);
    return;
  }
  step(`The next call is a hit, and gives the old price ${old}.`);
  for (const end = Date.now() + PATIENCE_MILLIS; Date.now() < end; await new Promise(wake => setTimeout(wake, 200))) {
    // Stampede verifies one hit of a name at a time, so the first may have been passed over.
    await cachedPrice();
    const mismatch = await latestMismatch();
    if (JSON.stringify(mismatch) !== earlier) {
      step(`Stampede runs ${mismatch.method} again, finds that ${mismatch.path} differs, and evicts the entry.`);
      step(`Now a call gives ${await cachedPrice()}.`);
      return;
    }
  }
  throw new Error('Stampede has reported no mismatch. Is verify turned off for products?');
}

byId('bypass').addEventListener('click', async () => {
  if (running) {
    return;
  }
  byId('bypass').ariaDisabled = running = true;
  byId('verify-steps').replaceChildren();
  say('verify-problem', '');
  try {
    await demonstrate();
  } catch (error) {
    showProblem('verify-problem', error, 'The application did not answer.');
  } finally {
    byId('bypass').ariaDisabled = running = false;
  }
});
