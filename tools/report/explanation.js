// The report of `explain`.
'use strict';

function addCriticalPaths(parent, results) {
  const causes = Object.keys(results[0].critical_path);
  const share = (result, cause) => result.time_us > 0 ? result.critical_path[cause] / result.time_us : 0;
  const series = causes.map((cause, index) => ({
                              label: headingOf(cause),
                              data: results.map(result => share(result, cause)),
                              backgroundColor: colourOf(index),
                            }));
  addBars(parent, {
    title: 'share of the critical path',
    unit: 'percent',
    max: 1,
    stacked: true,
    labels: results.map(result => [result.label, units.us(result.time_us)].filter(Boolean).join(': ')),
    series: series.filter(each => each.data.some(value => value > 0)),
  });
}

function addCauses(parent, result) {
  add(parent, 'p', `The time is ${units.us(result.time_us)}.`, 'answer');
  result.findings.forEach(finding => add(parent, 'p', finding, 'answer'));
  if (result.cables.length > 0) {
    add(parent, 'h3', 'The cables that add most to the critical path');
    addTable(parent, result.cables, {keys: 2});
  }
  add(parent, 'h3', `The critical path, which ends at rank ${result.rank}`);
  addTable(parent, result.parts.filter(part => part.time_us > 0));
  if (result.timeline.lanes.length > 0) {
    addTimeline(parent, result.timeline);
  }
}

function addExplanation(parent, result) {
  addCauses(parent, result);
  if (result.links.length === 0) {
    return;
  }
  add(parent, 'h3', 'The sensitivity to the network');
  addTable(parent, result.slopes, {sorts: false});
  for (const [name, latency] of Object.entries(result)) {
    const [, percent] = name.match(/^latency_for_(\d+)_percent_us$/) ?? [];
    if (percent) {
      add(parent, 'p', `Up to ${units.us(latency)} more latency costs at most ${percent}%.`);
    }
  }
  add(parent, 'h3', 'The load on the network, with all jobs');
  if (result.picture.length > 0) {
    addFabricPicture(parent, result.picture);
  }
  addLinkLoads(parent, result.links);
  if (result.packets) {
    add(parent, 'h3', 'The flows and their packets');
    addTable(parent, [result.packets]);
  }
  if (result.congested_ports) {
    add(parent, 'h3', 'The most congested ports');
    addTable(parent, result.congested_ports);
    addQueueDepths(parent, result.queues);
  }
}

function showExplanation(page, {results}) {
  const mostBars = 100;
  if (results.length > 1) {
    const overview = addSection(page, 'Where the time goes');
    addCriticalPaths(overview, results.slice(0, mostBars));
    if (results.length > mostBars) {
      add(overview, 'p', `These are the first ${mostBars} of ${results.length} points.`, 'quiet');
    }
  }
  const section = addSection(page, 'What the time comes from');
  const controls = add(section, 'div', '', 'controls');
  const body = add(section, 'div');
  const showPoint = index => {
    clear(body);
    addExplanation(body, results[index]);
  };
  addChoice(controls, 'point', results.map(result => result.label), 0, showPoint);
  showPoint(0);
}
