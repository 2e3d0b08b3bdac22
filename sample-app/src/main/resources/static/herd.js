// Draws a run of the herd experiment, and puts it into words.
import {byId} from './common.js';

const SIDES = {unprotected: 'Unprotected', coalesced: 'With @Coalesced'};
const TICKS = 5;

const longest = (calls, field) => Math.max(0, ...calls.map(call => call[field]));
const duration = millis => millis < 999.5 ? `${Math.round(millis)} ms` : `${(millis / 1000).toFixed(1)} s`;
const queries = calls => calls.filter(call => call.queried).length;
const count = (number, one, many) => `${number} ${number === 1 ? one : many}`;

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
  const kind = call.failure ? 'failed' : call.queried ? 'querying' : 'sharing';
  const wait = call.failure ? 0 : call.connectionWaitMillis;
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

export function showRun(run) {
  const calls = [...run.unprotected, ...run.coalesced];
  const step = stepFor(Math.max(100, longest(calls, 'latencyMillis')));
  Object.keys(SIDES).forEach(side => showSide(byId(side), run[side], run.size, step));
  byId('progress').value = run.size ? calls.length / (2 * run.size) : 0;
}

/** Returns a sentence for each herd and each reason for which its calls failed. */
function failures(run) {
  return Object.entries(SIDES).flatMap(([side, title]) => {
    const reasons = run[side].map(call => call.failure).filter(Boolean);
    return [...new Set(reasons)].map(reason => {
      const calls = reasons.filter(each => each === reason).length;
      return `${title}, ${count(calls, 'call', 'calls')} failed because ${reason}.`;
    });
  });
}

export function summary(run) {
  const {running, size, unprotected, coalesced} = run;
  if (size === 0) {
    return 'The same herd runs twice against a real database: unprotected, then coalesced.';
  }
  if (running) {
    return unprotected.length < size ? `${size} callers, unprotected…` : `${size} callers, with @Coalesced…`;
  }
  const sent = count(queries(unprotected), 'query', 'queries');
  return [`${size} callers sent ${sent} unprotected, and ${queries(coalesced)} with @Coalesced.`, ...failures(run)]
      .join(' ');
}

Object.keys(SIDES).forEach(side => byId(side).append(byId('side').content.cloneNode(true)));
