// Axes and charts, drawn by Chart.js.
'use strict';

const hasCharts = typeof Chart === 'function';

// Okabe and Ito's colours, which colour-blind readers tell apart, and then three more.
const colours = [
  '#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#444444', '#7a4fc9', '#8c6d1f', '#a3b400'
];
const colourOf = index => colours[index % colours.length];

function lineStyle(index) {
  const shapes = ['circle', 'rect', 'triangle', 'rectRot'];
  return {
    borderColor: colourOf(index),
    backgroundColor: colourOf(index),
    borderWidth: 2,
    pointStyle: shapes[index % shapes.length],
    borderDash: index < colours.length ? [] : [6, 3],
    showLine: true,
  };
}

function logarithmicTicks(low, high, inPowersOfTwo) {
  const ticks = [];
  if (inPowersOfTwo) {
    const step = Math.ceil(Math.log2(high / low) / 11);
    for (let power = Math.ceil(Math.log2(low)); 2 ** power <= high; power += step) {
      ticks.push(2 ** power);
    }
    return ticks;
  }
  for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power++) {
    ticks.push(...(high / low > 3000 ? [1] : [1, 2, 5]).map(digit => digit * 10 ** power));
  }
  return ticks.filter(tick => tick >= low && tick <= high);
}

/** Logarithmic if the values are all above zero and span a factor of four, and otherwise linear from zero. */
function axis(title, unit, values, mayBeLogarithmic = true) {
  const low = values.reduce((a, b) => Math.min(a, b), Infinity);
  const high = values.reduce((a, b) => Math.max(a, b), -Infinity);
  const plain = {
    title: {display: true, text: title},
    ticks: {callback: units[unit]},
    grid: {color: '#e7eaf0'}
  };
  if (!mayBeLogarithmic || !(low > 0 && high >= 4 * low)) {
    const precision = unit === 'bytes' ? 0 : undefined;
    return {
      ...plain,
      ticks: {...plain.ticks, precision, autoSkip: false, maxTicksLimit: innerWidth < 680 ? 4 : 7},
      type: 'linear',
      suggestedMax: values.length > 0 ? high : undefined,
      beginAtZero: true
    };
  }
  const inPowersOfTwo =
      unit === 'bytes' || (unit === '' && values.every(v => Number.isInteger(Math.log2(v))));
  const [min, max] = [low / 1.25, high * 1.25];
  const afterBuildTicks = scale => {
    scale.ticks = logarithmicTicks(min, max, inPowersOfTwo).map(value => ({value}));
  };
  return {...plain, type: 'logarithmic', min, max, afterBuildTicks};
}

function drawBand({ctx, scales: {x, y}}, {data, borderColor}) {
  const points = data.filter(point => point?.low !== undefined);
  ctx.beginPath();
  points.forEach(point => ctx.lineTo(x.getPixelForValue(point.x), y.getPixelForValue(point.high)));
  points.reverse().forEach(point => ctx.lineTo(x.getPixelForValue(point.x), y.getPixelForValue(point.low)));
  ctx.closePath();
  ctx.fillStyle = `${borderColor}20`;
  ctx.strokeStyle = `${borderColor}${points.length > 1 ? '30' : 'ff'}`;
  ctx.fill();
  ctx.stroke();
}

function drawWhiskers({ctx, scales: {x}}, intervals, bars) {
  ctx.beginPath();
  intervals.forEach(({low, high}, index) => {
    if (low !== undefined) {
      const [left, right, middle] = [x.getPixelForValue(low), x.getPixelForValue(high), bars[index].y];
      [left, right].forEach(end => ctx.rect(end, middle - 3, 0, 6));
      ctx.rect(left, middle, right - left, 0);
    }
  });
  ctx.strokeStyle = '#1d2430';
  ctx.stroke();
}

/** Draws the `low` and `high` of a curve's points as a band, and the `intervals` of bars as whiskers. */
const intervalPlugin = {
  id: 'intervals',
  afterDatasetDraw(chart, {index, meta}) {
    const dataset = chart.data.datasets[index];
    chart.ctx.save();
    chart.ctx.lineWidth = 1;
    dataset.intervals ? drawWhiskers(chart, dataset.intervals, meta.data) : drawBand(chart, dataset);
    chart.ctx.restore();
  },
};

/** The ends of the 80% interval of a column, such as time_low_us and time_high_us for time_us. */
function intervalOf(row, column) {
  const end = name => row?.[column.replace(/(_us)?$/, `_${name}$1`)];
  return {low: end('low'), high: end('high')};
}

const endsOf = points => points.flatMap(point => [point.low, point.high]).filter(end => end !== undefined);

/** About how many characters fit in a part of a chart's width. */
const charactersIn = (chart, part) => Math.max(Math.floor(chart.width * part / 7.5), 8);

/** On white, since a canvas is transparent. */
function imageOf(canvas) {
  const copy = Object.assign(document.createElement('canvas'), {width: canvas.width, height: canvas.height});
  const context = copy.getContext('2d');
  context.fillStyle = '#fff';
  context.fillRect(0, 0, copy.width, copy.height);
  context.drawImage(canvas, 0, 0);
  return copy.toDataURL();
}

/** A curve that lies under an earlier one is drawn wider. Returns the labels of each set of such curves. */
function widenCoinciding(datasets) {
  const isAt = (a, b) => a.x === b.x && Math.abs(a.y - b.y) <= 0.01 * Math.abs(a.y);
  const sets = [];
  datasets.forEach((dataset, index) => {
    const covers = datasets.slice(0, index).filter(
        other => other.data.filter((point, place) => dataset.data[place] && isAt(point, dataset.data[place]))
                     .length > Math.min(dataset.data.length / 2, 2));
    if (covers.length > 0) {
      dataset.borderWidth += 3 * Math.min(covers.length, 3);
      dataset.pointBorderWidth = 0;
      dataset.pointRadius += 2.5 * Math.min(covers.length, 3);
      const own = sets.find(each => each.includes(covers[0].label)) ?? sets[sets.push([covers[0].label]) - 1];
      own.push(dataset.label);
    }
  });
  return sets;
}

/**
 * `describe` makes the tooltip of an item. `hidden` holds the labels of the series that the reader has
 * hidden.
 */
function addChart(
    parent, {type = 'scatter', title, height, data, options, describe, hidden = new Set(), legendTitle}) {
  if (!hasCharts) {
    add(parent, 'p', `The chart of ${title} needs Chart.js.`, 'quiet');
    return;
  }
  const figure = add(parent, 'figure');
  const frame = add(figure, 'div', '', 'chart');
  frame.style.height = `${height}px`;
  const canvas = add(frame, 'canvas');
  canvas.setAttribute('role', 'img');
  canvas.setAttribute('aria-label', title);
  const named = data.datasets.filter(dataset => dataset.label).length;
  const legend = {
    display: named > 1 && named <= 24,
    title: {display: Boolean(legendTitle), text: legendTitle},
    labels: {usePointStyle: true, boxHeight: 7, filter: item => item.text},
    onClick(event, item, own) {
      hidden.delete(item.text) || hidden.add(item.text);
      Chart.defaults.plugins.legend.onClick.call(this, event, item, own);
    },
  };
  data.datasets.forEach(dataset => dataset.hidden = legend.display && hidden.has(dataset.label));
  const inLines = (text, chart) => wrapped(text, charactersIn(chart, 0.5));
  const callbacks = {
    label: item => inLines(describe(item), item.chart),
    title: ([item]) => item && type === 'bar' ? inLines(item.label, item.chart) : '',
  };
  const plugins = {legend, tooltip: {callbacks, filter: item => !item.dataset.isGuide}};
  addSaveButton(figure, `${title}.png`, () => imageOf(canvas));
  new Chart(canvas, {
    type,
    data,
    options: {animation: false, maintainAspectRatio: false, plugins, ...options},
    plugins: [intervalPlugin],
  });
}

/** Each of `series` has a `label`, a value for each of the `labels`, and perhaps their `intervals`. */
function addBars(
    parent, {title, unit, labels, series, stacked = false, max, hidden, leastHeight = 0, legendTitle}) {
  // Chart.js gives the labels at most half of the width.
  const linesOf = (label, width) => wrapped(label, Math.max(Math.floor(0.42 * width / 7.5), 8));
  const lines =
      Math.max(...labels.map(label => linesOf(label, Math.min(parent.clientWidth || 1000, 700)).length));
  const datasets = series.map((each, index) => ({backgroundColor: colourOf(index), ...each}));
  const suggestedMax =
      endsOf(series.flatMap(each => each.intervals ?? [])).reduce((a, b) => Math.max(a, b), 0);
  addChart(parent, {
    type: 'bar',
    title,
    hidden,
    legendTitle,
    height: Math.max(
        100 + labels.length * Math.max(stacked ? 30 : 8 + 14 * series.length, 17 * lines + 4), leastHeight),
    data: {labels, datasets},
    options: {
      indexAxis: 'y',
      scales: {
        x: {...axis(title, unit, [], false), stacked, max, suggestedMax},
        y: {
          stacked,
          grid: {display: false},
          ticks: {
            autoSkip: false,
            callback(index) {
              const own = linesOf(labels[index], this.chart.width);
              return own.length > 1 ? own : own[0];
            },
          },
        },
      },
    },
    describe: item => `${item.dataset.label ?? title}: ${units[unit](item.raw)}`,
  });
}

function addLinkLoads(parent, links) {
  const nameOf = link => `${link.from} → ${link.to}${link.rail === undefined ? '' : `, rail ${link.rail}`}`;
  const namesakes = groupBy(links, nameOf);
  const labelOf = link =>
      nameOf(link) + (namesakes.get(nameOf(link)).length > 1 ? `, cable ${link.cable}` : '');
  addBars(parent, {
    title: 'share of the run in which the link is busy',
    unit: 'percent',
    max: 1,
    labels: links.map(link => `${labelOf(link)} (${units.bytes(link.bytes)})`),
    series: [{data: links.map(link => link.utilisation)}],
  });
}

/** `samples` have the `link`, `time_us` and `queue_bytes` of each step of each queue. */
function addQueueDepths(parent, samples) {
  const datasets = [...groupBy(samples, sample => sample.link)].map(
      ([label, own], index) => ({
        ...lineStyle(index),
        label,
        data: own.map(sample => ({x: sample.time_us, y: sample.queue_bytes})),
        stepped: true,
        pointRadius: 0,
        pointHitRadius: 4,
      }));
  const title = 'most bytes waiting at the port';
  addChart(parent, {
    title,
    height: 380,
    data: {datasets},
    options: {
      scales: {
        x: axis('time', 'us', samples.map(sample => sample.time_us), false),
        y: axis(title, 'bytes', samples.map(sample => sample.queue_bytes), false),
      },
    },
    describe: item => `${item.dataset.label}: ${units.bytes(item.raw.y)} at ${units.us(item.raw.x)}`,
  });
}
