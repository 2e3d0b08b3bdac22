// Follows the application, and keeps the status line true when it stops, hangs or restarts.
import {byId, request, say, showProblem} from './common.js';
import {forgetResults, updateResults} from './editor.js';
import {showRun, summary} from './herd.js';
import './verify.js';

/** The run that the application last reported. */
let known;

/** What the status line says about a restart, until the next run begins. */
let restart = '';

const pause = millis => new Promise(resolve => setTimeout(resolve, millis));

function showAnswer(run) {
  if (known && known.instance !== run.instance) {
    restart = known.running
        ? 'The application has restarted, and the run that was under way is lost.'
        : 'The application has restarted.';
    forgetResults();
  }
  if (run.size > 0) {
    restart = '';
  }
  if (JSON.stringify(run) !== JSON.stringify(known)) {
    showRun(run);
    if (!run.running) {
      say('problem', '');
    }
  }
  known = run;
  document.body.classList.remove('unreachable');
  document.querySelectorAll('.unanswered').forEach(problem => problem.replaceChildren());
  // Not "disabled", which would take the focus from someone who uses the keyboard.
  byId('release').ariaDisabled = run.running;
  say('status', restart || summary(run));
}

function showNoAnswer(error) {
  document.body.classList.add('unreachable');
  byId('release').ariaDisabled = false;
  say('status', `${error.message} ${known?.running ? 'The state of the run is unknown.' : 'This page keeps trying.'}`);
}

async function showMeter(output) {
  const meter = await request(`actuator/metrics/${output.dataset.meter}`);
  output.textContent = meter.measurements[0].value.toLocaleString('en');
}

async function updateMeters() {
  const outputs = [...document.querySelectorAll('[data-meter]')];
  byId('offline').hidden = await Promise.all(outputs.map(showMeter)).then(() => true, () => false);
}

/** Repeats update for as long as the page is open, resting in a hidden tab. */
async function poll(millis, update) {
  for (;; await pause(millis)) {
    if (!document.hidden) {
      await update();
    }
  }
}

byId('controls').addEventListener('submit', async event => {
  event.preventDefault();
  say('problem', '');
  try {
    showAnswer(await request('herd', {method: 'POST', body: {size: byId('size').valueAsNumber}}));
  } catch (error) {
    showProblem('problem', error, 'The application did not answer, so the herd may not have been released.');
  }
});

poll(300, () => request('herd').then(showAnswer, showNoAnswer));
poll(1000, updateMeters);
poll(1000, updateResults);
