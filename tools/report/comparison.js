// The reports of `calibrate` and `validate`: measured against predicted.
'use strict';

function describeComparison({raw: {point}}) {
  return `${point.series}, ${units.bytes(point.size_bytes)}: measured ${units.us(point.measured_us)}, ` +
      `predicted ${units.us(point.predicted_us)} (${units.deviation(point.deviation)})`;
}

function addParityChart(parent, points) {
  const times = points.flatMap(point => [point.measured_us, point.predicted_us]);
  const scales = {x: axis('measured', 'us', times), y: axis('predicted', 'us', times)};
  const datasets = [...groupBy(points, point => point.benchmark)].map(
      ([label, own], index) => ({
        label,
        data: own.map(point => ({x: point.measured_us, y: point.predicted_us, point})),
        ...lineStyle(index),
        showLine: false,
        borderWidth: 0,
      }));
  const ends = [scales.x.min ?? 0, scales.x.max ?? times.reduce((a, b) => Math.max(a, b))];
  datasets.push(guideLine(ends.map(time => ({x: time, y: time}))));
  addChart(parent, {
    title: 'predicted over measured',
    height: 400,
    data: {datasets},
    options: {scales},
    describe: describeComparison
  });
}

function guideLine(data) {
  return {data, isGuide: true, showLine: true, borderColor: '#5b6575', borderWidth: 1, pointRadius: 0};
}

/** The curves of one series, and their residuals below. */
function addSeriesPanel(parent, title, points) {
  const panel = add(parent, 'div', '', 'together');
  add(panel, 'h3', title);
  const sized = points.filter(point => point.size_bytes > 0);
  const shown = (sized.length > 0 ? sized : points).sort((a, b) => a.size_bytes - b.size_bytes);
  const column = name => shown.map(point => ({x: point.size_bytes, y: point[name], point}));
  const predicted =
      column('predicted_us').map(each => ({...each, ...intervalOf(each.point, 'predicted_us')}));
  const sizes = shown.map(point => point.size_bytes);
  const aligned = scale => ({...scale, afterFit: fitted => fitted.width = 84});
  const sizeAxis = axis('size', 'bytes', sizes);
  const times = shown.flatMap(point => [point.measured_us, point.predicted_us]).concat(endsOf(predicted));
  addChart(panel, {
    title,
    height: 250,
    data: {
      datasets: [
        {label: 'measured', data: column('measured_us'), ...lineStyle(0), showLine: false, pointRadius: 2.5},
        {label: 'predicted', data: predicted, ...lineStyle(1), pointRadius: 1},
      ],
    },
    options: {scales: {x: {...sizeAxis, title: {}}, y: aligned(axis('time', 'us', times))}},
    describe: describeComparison,
  });
  const zero = guideLine([sizeAxis.min ?? 0, sizeAxis.max ?? sizes.at(-1)].map(x => ({x, y: 0})));
  addChart(panel, {
    title: `residuals of ${title}`,
    height: 170,
    data: {datasets: [{data: column('deviation'), ...lineStyle(6), showLine: false, pointRadius: 2}, zero]},
    options: {scales: {x: sizeAxis, y: aligned(axis('residual', 'change', [], false))}},
    describe: describeComparison,
  });
  if (shown.length < points.length) {
    const [point] = points.filter(each => each.size_bytes === 0);
    add(panel, 'p',
        `0 B has no place on this axis: measured ${units.us(point.measured_us)}, predicted ${
            units.us(point.predicted_us)}.`,
        'quiet');
  }
}

/** Makes a function that takes the folder which all of a report's logs share out of a text. */
function shortenerOf({points = [], calibration}) {
  const files = [...new Set([...points, ...(calibration?.points ?? [])].map(point => point.file ?? ''))];
  let folder = files[0]?.replace(/[^/]*$/, '') ?? '';
  while (!files.every(file => file.startsWith(folder))) {
    folder = folder.replace(/[^/]*\/$/, '');
  }
  return text => folder.length > 1 ? text.replaceAll(folder, '') : text;
}

const byShape = (a, b) => a.nodes - b.nodes || a.ranks_per_node - b.ranks_per_node;

function addComparison(page, title, data) {
  const {summary, by_benchmark, by_nodes, by_distance, verdicts} = data;
  const points = [...data.points].sort(byShape);
  const section = addSection(page, title);
  add(section, 'p',
      `Over ${summary.points} points the median error is ${
          units.percent(summary.median_error)}, and the 90th ` +
          `percentile ${
              units.percent(
                  summary.p90_error)}. A residual above zero means that the prediction is the longer time.`);
  if (summary.coverage !== undefined) {
    add(section, 'p',
        `The 80% intervals, which are the bands below, hold ${
            units.percent(summary.coverage)} of the points. ` +
            `Their median high over low is ${summary.median_width.toFixed(2)}.`);
  }
  shortenerOf(data)(verdicts ?? '')
      .split('\n')
      .filter(Boolean)
      .forEach(line => add(section, 'p', line[0].toUpperCase() + line.slice(1)));
  const shapes = by_nodes.length > 1 ? [...by_nodes].sort((a, b) => inNaturalOrder(a.group, b.group)) : [];
  addTable(section, [...by_benchmark, ...shapes, ...(by_distance ?? [])]);
  add(section, 'h3', 'The worst points');
  const factorOf = point => Math.abs(Math.log1p(point.deviation));
  const worst = [...points].sort((a, b) => factorOf(b) - factorOf(a)).slice(0, 5);
  addTable(
      section,
      worst.map(
          ({series, size_bytes, measured_us, predicted_us, deviation}) =>
              ({series, size_bytes, measured_us, predicted_us, deviation})));
  addParityChart(section, points);
  const benchmarks = [...groupBy(points, point => point.benchmark)];
  const first = Math.max(benchmarks.findIndex(([, own]) => own.some(point => point.size_bytes > 0)), 0);
  const controls = add(section, 'div', '', 'controls');
  const panels = add(section, 'div', '', 'panels');
  const showPanels = index => {
    clear(panels);
    groupBy(benchmarks[index][1], point => point.series)
        .forEach((own, name) => addSeriesPanel(panels, name, own));
  };
  addChoice(controls, 'benchmark', benchmarks.map(([name]) => name), first, showPanels);
  showPanels(first);
}

function showCalibration(page, data) {
  addComparison(page, 'The fit, against the measurements that it was made from', data);
  addTable(addSection(page, 'Parameters'), data.parameters);
}

function showValidation(page, data) {
  addComparison(page, 'Predicted against measured', data);
  const shorten = shortenerOf(data);
  addTable(
      addSection(page, 'Points'),
      [...data.points].sort(byShape).map(
          ({series, error, time_us, verdict, file, ...columns}) =>
              ({...columns, 'the cluster is': verdict, file: shorten(file)})),
      {keys: 4});
  if (data.calibration) {
    showCalibration(page, data.calibration);
  }
}

function showReplay(page, {summary, calls, ranks}) {
  const totals = Object.entries(summary).map(([time, figures]) => ({time, ...figures}));
  const parts = [
    ['Predicted against measured', totals, 'time'], ['By call', calls, 'call'], ['By rank', ranks, 'rank']
  ];
  for (const [title, rows, key] of parts) {
    const section = addSection(page, title);
    if (rows.length <= 40) {
      const series =
          ['measured', 'predicted'].map(label => ({label, data: rows.map(row => row[`${label}_us`])}));
      addBars(section, {title: 'time', unit: 'us', labels: rows.map(row => String(row[key])), series});
    }
    addTable(section, rows, {unitOfColumn: column => column.endsWith('error') ? 'change' : unitOf(column)});
  }
}
