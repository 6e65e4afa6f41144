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
  document.title = data.title || [title, data.name].filter(Boolean).join(': ');
  add(page, 'h1', document.title);
  add(page, 'p', `Simulated by Hopcast ${data.release}`, 'quiet');
  if (!hasCharts) {
    add(page, 'p',
        'This report lacks its charts, since Hopcast was built without Chart.js. To get them, set the ' +
            'environment variable HOPCAST_CHARTJS to the file chart.min.js of Chart.js 3, and run it again.');
  }
  if (data.kind !== 'run') {
    addNotes(page, data.notes.map(shortenerOf(data)));
  }
  show(page, data);
  add(addSection(page, data.rows || data.results || data.calls ? 'The scenario' : 'The machine'), 'pre',
      data.scenario.replace(/(file": ")\/[^"]*\//g, '$1'));
  if (hasCharts) {
    const notice = add(page, 'details');
    add(notice, 'summary', 'The charts are drawn by Chart.js; its licence');
    add(notice, 'pre', data.licence);
  }
}

// A chart keeps its size on the screen unless it is told to fit the paper.
addEventListener('beforeprint', () => document.body.classList.add('on-paper'));
addEventListener('afterprint', () => document.body.classList.remove('on-paper'));
if (hasCharts) {
  const resize = () => Object.values(Chart.instances).forEach(chart => chart.resize());
  ['beforeprint', 'afterprint'].forEach(event => addEventListener(event, resize));
  Chart.defaults.font.size = 13;
  Chart.defaults.color = '#3c4554';
}
showReport(document.querySelector('main'), JSON.parse(document.getElementById('data').textContent));
