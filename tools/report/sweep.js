// The report of `run`: curves, the best algorithm, link loads and all rows.
'use strict';

/** A swept key, or several that vary together. */
class Dimension {
  constructor(keys) {
    const [first] = keys;
    this.keys = keys;
    this.name = keys.map(key => key.key).join(', ');
    this.labels = first.labels.map((_, index) => keys.map(key => key.labels[index]).join(', '));
    this.stride = first.stride;
    this.unit = first.unit;
    const areNumbers = first.positions.every(position => position !== null);
    this.positions =
        areNumbers && new Set(first.positions).size === this.labels.length ? first.positions : null;
    this.chosen = 0;
  }

  indexIn(row) {
    return Math.floor(row.point / this.stride) % this.labels.length;
  }

  has(pattern) {
    return this.keys.some(key => pattern.test(key.key));
  }
}

class SweepView {
  constructor({keys, columns, rows, currency}) {
    this.currency = currency;
    this.hidden = new Set();
    this.columns = [...columns, 'error'];
    this.keys = keys;
    this.rows = rows;
    this.timed = rows.filter(row => row.time_us !== undefined);
    this.dimensions = [...groupBy(keys.filter(key => key.labels.length > 1), key => key.stride).values()].map(
        together => new Dimension(together));
    const find = pattern => this.dimensions.find(dimension => dimension.has(pattern));
    this.size = find(/^workload\.size$/);
    this.scale = find(/^machine\.nodes$/) ?? find(/^machine\.ranks_per_node$/);
    this.algorithm = find(/^workload\.algorithm$|^mpi\.algorithms/);
    this.design = find(/^design$/);
    this.workload = find(/^workload$/);
    this.across = this.size ?? this.dimensions.findLast(each => each.positions) ?? this.dimensions.at(-1);
    const others = this.dimensions.filter(each => each !== this.across);
    this.series = others.includes(this.algorithm) ? this.algorithm : others.at(-1);
    this.measures = [
      'time_us', 'speedup', 'bandwidth_MBps', 'overlap', 'hidden', 'communication_us', 'communication_share',
      'time_p99_us', 'busbw', 'tokens_per_s'
    ].filter(name => this.timed.some(row => typeof row[name] === 'number'));
    this.measure = 'time_us';
    for (const dimension of this.dimensions) {
      dimension.chosen = this.timed.length > 0 ? dimension.indexIn(this.timed.at(-1)) : 0;
    }
  }

  /** `drawNotes` fills a section, where there are designs. */
  show(page, drawNotes) {
    const failed = this.rows.length - this.timed.length;
    if (failed > 0) {
      add(page, 'p', `${failed} of ${this.rows.length} points failed; the table has their errors.`,
          'warning');
    }
    const parts = [
      [this.design && this.timed.length > 0, 'The answer', this.drawDesigns],
      [this.timed.some(row => row.by_step), 'Where the time goes', this.drawSteps],
      [this.design, 'What is assumed', drawNotes],
      [
        this.timed.length > 0 && this.dimensions.some(each => !this.design || !this.isNamed(each)),
        'Predictions', this.drawCurves
      ],
      [this.algorithm && this.timed.length > 0, 'The best algorithm', this.drawWinners],
      [this.timed.some(row => row.links), 'The load on the network', this.drawLinks],
      [this.timed.some(row => row.queues), 'The deepest queues', this.drawQueues],
    ].filter(([applies]) => applies);
    this.parts = parts.map(([, title, draw]) => ({body: add(addSection(page, title), 'div'), draw}));
    this.redraw();
    const lines = this.rows.map(({point, ...row}) => {
      const ofKeys = list =>
          this.keys.map(key => [key.key, key[list][Math.floor(point / key.stride) % key.labels.length]]);
      const order = Object.fromEntries(ofKeys('positions'));
      return {
        ...Object.fromEntries([...ofKeys('labels'), ...this.columns.map(name => [name, row[name]])]),
        order
      };
    });
    addTable(addSection(page, 'Results'), lines, {keys: Math.max(this.keys.length, 1)});
  }

  isNamed(dimension) {
    return dimension === this.design || dimension === this.workload;
  }

  drawDesigns(body, controls) {
    const {design, workload} = this;
    const labelIn = (dimension, row) => dimension?.labels[dimension.indexIn(row)] ?? '';
    const rows = this.slice(controls, [design, workload]).map(row => ({
                                                                ...row,
                                                                design: labelIn(design, row),
                                                                workload: labelIn(workload, row),
                                                                colour: design.indexIn(row)
                                                              }));
    addDesigns(body, rows, this.currency);
  }

  drawSteps(body, controls) {
    const free = this.design ? [this.design, this.workload].filter(Boolean) :
                               [this.workload ?? this.across].filter(Boolean);
    const mostBars = 60;
    const rows = this.slice(controls, free).filter(row => row.by_step).slice(0, mostBars);
    const labelOf =
        row => [...free].reverse().map(each => each.labels[each.indexIn(row)]).join(' on ') || 'the run';
    if (this.design && this.workload) {
      rows.sort((a, b) => this.workload.indexIn(a) - this.workload.indexIn(b));
    }
    const steps = [...new Set(rows.flatMap(row => row.by_step.map(each => each.step)))];
    const shareOf = (row, step) =>
        row.by_step.reduce((sum, each) => sum + (each.step === step ? each.share : 0), 0);
    const series = steps.map(
        (label, index) =>
            ({label, data: rows.map(row => shareOf(row, label)), backgroundColor: colourOf(index + 5)}));
    if (rows.length > 0) {
      addBars(body, {
        title: 'share of the ranks\' time',
        unit: 'percent',
        max: 1,
        stacked: true,
        labels: rows.map(labelOf),
        series
      });
    }
  }

  redraw() {
    const scrolled = window.scrollY;
    const titleOf = select => select.parentNode.firstChild.textContent;
    const focused = document.activeElement;
    for (const {body, draw} of this.parts) {
      const title = focused.tagName === 'SELECT' && body.contains(focused) ? titleOf(focused) : null;
      clear(body);
      draw.call(this, body, add(body, 'div', '', 'controls'));
      [...body.querySelectorAll('select')].find(select => titleOf(select) === title)?.focus({
        preventScroll: true
      });
    }
    window.scrollTo(0, scrolled);
  }

  offer(controls, title, labels, chosen, take) {
    addChoice(controls, title, labels, chosen, index => {
      take(index);
      this.redraw();
    });
  }

  /** The rows at the chosen value of every dimension but the `free` ones, with a control for each. */
  slice(controls, free) {
    const fixed = this.dimensions.filter(dimension => !free.includes(dimension));
    for (const dimension of fixed) {
      this.offer(
          controls, dimension.name, dimension.labels, dimension.chosen, index => dimension.chosen = index);
    }
    return this.timed.filter(row => fixed.every(dimension => dimension.indexIn(row) === dimension.chosen));
  }

  drawCurves(body, controls) {
    const {across, series, measure, dimensions} = this;
    this.offer(
        controls, 'show', this.measures.map(headingOf), this.measures.indexOf(measure),
        index => this.measure = this.measures[index]);
    this.offer(controls, 'over', dimensions.map(each => each.name), dimensions.indexOf(across), index => {
      this.across = dimensions[index];
      this.series = this.across === series ? across : series;
    });
    const others = dimensions.filter(each => each !== across);
    this.offer(
        controls, 'a series for each', others.map(each => each.name), others.indexOf(series),
        index => this.series = others[index]);
    const rows = this.slice(controls, [across, series]).filter(row => typeof row[measure] === 'number');
    const groups = [...groupBy(rows, row => series?.indexIn(row) ?? 0)];
    const [title, unit] = [headingOf(measure), unitOf(measure)];
    const legendTitle = series?.positions && series.name;  // a number does not say what it counts
    if (endsOf(rows.map(row => intervalOf(row, measure))).length > 0) {
      add(body, 'p', `${across.positions ? 'Bands' : 'Whiskers'} are 80% intervals.`, 'quiet');
    }
    if (!across.positions) {
      const inOrder = own => across.labels.map((_, index) => own.find(row => across.indexIn(row) === index));
      const bars = groups.map(([index, own]) => ({
                                label: series?.labels[index],
                                data: inOrder(own).map(row => row?.[measure]),
                                intervals: inOrder(own).map(row => intervalOf(row, measure)),
                                backgroundColor: colourOf(index),
                              }));
      addBars(body, {title, unit, labels: across.labels, series: bars, hidden: this.hidden, legendTitle});
      return;
    }
    // A size of zero has no place on a logarithmic axis, and is no reason to give that up.
    const skipsZero = across.unit === 'bytes' && across.positions.includes(0) && across.positions.length > 3;
    const pointOf = row =>
        ({x: across.positions[across.indexIn(row)], y: row[measure], row, ...intervalOf(row, measure)});
    const pointsOf = own =>
        own.map(pointOf).filter(point => !skipsZero || point.x > 0).sort((a, b) => a.x - b.x);
    const datasets = groups.map(([index, own]) => ({
                                  label: series?.labels[index],
                                  data: pointsOf(own),
                                  pointRadius: own.length > 60 ? 1 : 3,
                                  ...lineStyle(index),
                                }));
    const coinciding = widenCoinciding(datasets);
    const points = datasets.flatMap(dataset => dataset.data);
    const scales = {
      x: axis(across.keys[0].key, across.unit, points.map(point => point.x)),
      y: axis(title, unit, [...points.map(point => point.y), ...endsOf(points)]),
    };
    const describe = ({raw, dataset}) => [dataset.label, across.labels[across.indexIn(raw.row)],
                                          units[unit](raw.y), endsOf([raw]).map(units[unit]).join(' to '),
                                          raw.row.algorithm === dataset.label ? '' : raw.row.algorithm]
                                             .filter(Boolean)
                                             .join(', ');
    addChart(body, {
      title,
      height: 400,
      data: {datasets},
      options: {scales},
      describe,
      hidden: this.hidden,
      legendTitle
    });
    coinciding.forEach(
        labels => add(body, 'p', `The curves of ${inWords(labels)} coincide, at least in part.`, 'quiet'));
    if (skipsZero) {
      add(body, 'p', 'The size 0 B is in the table only.', 'quiet');
    }
  }

  drawWinners(body, controls) {
    const {algorithm} = this;
    const others = this.dimensions.filter(each => each !== algorithm);
    const down = others.includes(this.size) ? this.size : others.find(each => each !== this.scale);
    const along =
        others.find(each => each === this.scale && each !== down) ?? others.find(each => each !== down);
    const cells = groupBy(
        this.slice(controls, [algorithm, down, along]),
        row => [down?.indexIn(row), along?.indexIn(row)].join());
    const frame = add(body, 'div', '', 'scrolls');
    const table = add(frame, 'table', '', 'map');
    keepKeysInView(frame, 1);
    const head = add(add(table, 'thead'), 'tr');
    add(head, 'th', [down?.name, along?.name].filter(Boolean).join(' \\ '));
    const indicesOf = dimension => dimension ? [...dimension.labels.keys()] : [undefined];
    indicesOf(along).forEach(column => add(head, 'th', along?.labels[column]));
    for (const index of indicesOf(down)) {
      const line = add(table, 'tr');
      add(line, 'th', down?.labels[index]);
      indicesOf(along).forEach(
          column => this.fillWinner(add(line, 'td'), cells.get([index, column].join()) ?? []));
    }
    const against = algorithm.labels.includes('default') ? 'the library\'s default' : 'the next best';
    add(body, 'p', `The factor is the winner's speed-up over ${against}. Point at a cell for all times.`,
        'quiet');
    if (this.timed.some(row => row.is_close_to_best)) {
      add(body, 'p', 'A pale cell\'s winner is not distinguishable from the algorithm after ≈.', 'quiet');
    }
  }

  fillWinner(cell, rows) {
    const labelOf = row => this.algorithm.labels[this.algorithm.indexIn(row)];
    const isDefault = row => labelOf(row) === 'default';
    // One that fell back has the time of another. In a tie, a name says more than "default".
    const ranked = rows.filter(row => !row.fallback)
                       .sort((a, b) => a.time_us - b.time_us || isDefault(a) - isDefault(b));
    const [best, next] = ranked;
    if (!best) {
      return;
    }
    const rival = this.algorithm.labels.includes('default') ? ranked.find(isDefault) : next;
    cell.textContent = labelOf(best) + (isDefault(best) ? ` (${best.algorithm})` : '');
    if (rival && best.time_us > 0) {
      add(cell, 'span', `  ${(rival.time_us / best.time_us).toFixed(2)}×`, 'quiet');
    }
    const close = ranked.find(row => row.is_close_to_best && row !== best);
    if (close) {
      add(cell, 'div', `≈ ${labelOf(close)}`, 'quiet');
    }
    cell.style.background = `${colourOf(this.algorithm.indexIn(best))}${close ? '14' : '38'}`;
    cell.title = ranked.map(row => `${labelOf(row)}: ${units.us(row.time_us)}`).join('\n');
  }

  drawLinks(body, controls) {
    const [row] = this.slice(controls, []);
    if (row?.picture) {
      addFabricPicture(body, row.picture);
    }
    if (row?.links) {
      addLinkLoads(body, row.links);
    } else {
      add(body, 'p', 'This point has no link loads.', 'quiet');
    }
  }

  drawQueues(body, controls) {
    const [row] = this.slice(controls, []);
    if (row?.queues) {
      addQueueDepths(body, row.queues);
    } else {
      add(body, 'p', 'This point has no record of queues.', 'quiet');
    }
  }
}

function showSweep(page, data) {
  const view = new SweepView(data);
  if (!view.design) {
    addNotes(page, data.notes);
  }
  view.show(page, body => addNotes(body, assumptionsIn(data.notes), Infinity));
}
