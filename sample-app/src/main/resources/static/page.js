const SIDES = ['unprotected', 'coalesced'];
const TICKS = 5;

let shown;

const byId = id => document.getElementById(id);
const pause = millis => new Promise(resolve => setTimeout(resolve, millis));
const longest = (calls, field) => Math.max(0, ...calls.map(call => call[field]));
const duration = millis => millis < 999.5 ? `${Math.round(millis)} ms` : `${(millis / 1000).toFixed(1)} s`;
const queries = calls => calls.filter(call => call.queried).length;

async function request(path, options) {
  const response = await fetch(path, options);
  const body = await response.json();
  if (!response.ok) {
    throw new Error(body.detail ?? `The application answered ${response.status}.`);
  }
  return body;
}

function element(className, width) {
  const made = document.createElement('div');
  made.className = className;
  made.style.width = `${100 * width}%`;
  return made;
}

/** The smallest round step with which the axis reaches millis. */
function stepFor(millis) {
  const power = 10 ** Math.floor(Math.log10(millis / TICKS));
  return [1, 2, 3, 4, 5, 6, 8, 10].map(factor => factor * power).find(step => step * TICKS >= millis);
}

function bar(call, scale) {
  const row = element('bar', 1);
  const kind = call.failed ? 'failed' : call.queried ? 'querying' : 'sharing';
  const wait = call.failed ? 0 : call.connectionWaitMillis;
  row.append(element('waiting', wait / scale), element(kind, (call.latencyMillis - wait) / scale));
  return row;
}

function tick(millis, scale) {
  const label = document.createElement('span');
  label.textContent = millis === 0 ? '0' : scale < 1000 ? `${millis} ms` : `${millis / 1000} s`;
  return label;
}

function showSide(side, calls, size, step) {
  const scale = step * TICKS;
  const figure = (name, text) => side.querySelector(name).textContent = calls.length ? text : '–';
  const slowest = duration(longest(calls, 'latencyMillis'));
  figure('.queries', queries(calls));
  figure('.wait', duration(longest(calls, 'connectionWaitMillis')));
  figure('.slowest', slowest);

  const sorted = [...calls].sort((a, b) => b.queried - a.queried || a.latencyMillis - b.latencyMillis);
  const bars = side.querySelector('.bars');
  bars.style.setProperty('--callers', size);
  bars.replaceChildren(...sorted.map(call => bar(call, scale)));
  side.querySelector('.axis').replaceChildren(...Array.from({length: TICKS + 1}, (_, i) => tick(i * step, scale)));
  side.querySelector('.chart').ariaLabel =
      calls.length ? `Latencies of ${calls.length} calls, the slowest ${slowest}` : 'No calls yet';
}

function summary({running, size, unprotected, coalesced}) {
  if (running) {
    return unprotected.length < size ? `${size} callers, unprotected…` : `${size} callers, with @Coalesced…`;
  }
  const failed = [...unprotected, ...coalesced].filter(call => call.failed).length;
  return `${size} callers sent ${queries(unprotected)} queries unprotected, and ${queries(coalesced)} with @Coalesced.`
      + (failed ? ` Failed calls: ${failed}.` : '');
}

function show(run) {
  if (JSON.stringify(run) === JSON.stringify(shown)) {
    return;
  }
  shown = run;
  const calls = SIDES.flatMap(side => run[side]);
  const step = stepFor(Math.max(100, longest(calls, 'latencyMillis')));
  SIDES.forEach(side => showSide(byId(side), run[side], run.size, step));
  if (!run.running) {
    byId('problem').textContent = '';
  }
  // Not "disabled", which would take the focus from someone who uses the keyboard.
  byId('release').ariaDisabled = run.running;
  if (run.size > 0) {
    byId('progress').value = calls.length / (2 * run.size);
    // A screen reader announces every assignment.
    if (byId('status').textContent !== summary(run)) {
      byId('status').textContent = summary(run);
    }
  }
}

async function showMeter(output) {
  const meter = await request(`actuator/metrics/${output.dataset.meter}`);
  output.textContent = meter.measurements[0].value.toLocaleString('en');
}

/** Repeats update for as long as the page is open, resting in a hidden tab. */
async function poll(millis, update) {
  for (;; await pause(millis)) {
    if (!document.hidden) {
      byId('offline').hidden = await update().then(() => true, () => false);
    }
  }
}

byId('controls').addEventListener('submit', async event => {
  event.preventDefault();
  byId('problem').textContent = '';
  try {
    const body = JSON.stringify({size: byId('size').valueAsNumber});
    show(await request('herd', {method: 'POST', headers: {'Content-Type': 'application/json'}, body}));
  } catch (error) {
    byId('problem').textContent = error.message;
  }
});

SIDES.forEach(side => byId(side).append(byId('side').content.cloneNode(true)));
poll(300, async () => show(await request('herd')));
poll(1000, () => Promise.all([...document.querySelectorAll('[data-meter]')].map(showMeter)));
