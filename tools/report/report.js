// Builds the page from its data.
'use strict';

function showReport(page, data) {
  const [title, show] = {
    run: ['Predicted times', showSweep],
    calibrate: ['Calibration', showCalibration],
    validate: ['Validation', showValidation],
    replay: ['Validation of a replay', showReplay],
    explain: ['Explanation', showExplanation],
  }[data.kind];
  document.title = [title, data.name].filter(Boolean).join(': ');
  add(page, 'h1', document.title);
  add(page, 'p', `Simulated by Hopcast ${data.release}`, 'quiet');
  if (data.notes.length > 0) {
    const list = add(data.notes.length > 5 ? add(page, 'details') : page, 'ul', '', 'quiet');
    data.notes.forEach(note => add(list, 'li', note));
    if (list.parentNode !== page) {
      add(list.parentNode, 'summary', `${data.notes.length} notes`);
    }
  }
  show(page, data);
  add(addSection(page, data.rows || data.results || data.calls ? 'The scenario' : 'The machine'), 'pre',
      data.scenario);
  const notice = add(page, 'details');
  add(notice, 'summary', 'The charts are drawn by Chart.js; its licence');
  add(notice, 'pre', data.licence);
}

Chart.defaults.font.size = 13;
Chart.defaults.color = '#3c4554';
showReport(document.querySelector('main'), JSON.parse(document.getElementById('data').textContent));
