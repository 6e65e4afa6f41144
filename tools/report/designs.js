// The answer to a comparison of designs: which is the fastest, by how much, and at what cost.
'use strict';

function timeWithInterval(row) {
  const ends = endsOf([intervalOf(row, 'time_us')]).map(units.brief);
  return units.brief(row.time_us) + (ends.length > 0 ? ` (${ends.join(' to ')})` : '');
}

const inWords = names => new Intl.ListFormat('en').format(names);

/** `rows` are of one workload, each with its `design`. */
function answerFor(workload, rows, money) {
  const nameOf = row => `“${row.design}”`;
  const [best, ...others] = [...rows].sort((a, b) => a.time_us - b.time_us);
  const close = others.filter(row => row.is_close_to_best_design || row.time_us < 1.005 * best.time_us);
  const slower = others.filter(row => !close.includes(row));
  const near = [best, ...others].filter(
      row => row.cost !== undefined && (close.includes(row) || row.time_us <= 1.05 * best.time_us));
  const [cheapest] = near.sort((a, b) => a.cost - b.cost);
  const sentences = [
    `${workload ? `For ${workload}, ` : ''}${nameOf(best)} is the fastest, at ${units.brief(best.time_us)}.`,
    close.length > 0 && `The prediction cannot tell it from ${inWords(close.map(nameOf))}.`,
    ...slower.map(row => `${nameOf(row)} takes ${(row.time_us / best.time_us).toFixed(2)} times as long.`),
    near.length > 1 &&
        `Of the designs that are about as fast, ${nameOf(cheapest)} costs least: ${money(cheapest.cost)}.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

/** The notes as sentences, without those that only list fewer things than another. */
function assumptionsIn(notes) {
  const words = notes.map(note => note.split(/[ ,;]+/));
  const isWithin = (own, other) => own.length < other.length && own.every(word => other.includes(word));
  const kept = notes.filter((_, index) => !words.some(other => isWithin(words[index], other)));
  const sentences =
      kept.map(note => `${note.replace(/^[a-z]+ /, word => word[0].toUpperCase() + word.slice(1))}.`);
  return sentences.length > 0 ? sentences : ['Nothing beyond the scenario below.'];
}

function addTimeAgainstCost(parent, rows, money) {
  const pointOf = row => ({x: row.cost, y: row.time_us, ...intervalOf(row, 'time_us')});
  const datasets =
      rows.map(row => ({label: row.design, data: [pointOf(row)], ...lineStyle(row.colour), pointRadius: 6}));
  const cost = axis('cost', '', rows.map(row => 1.05 * row.cost), false);
  addChart(parent, {
    title: 'time against cost',
    height: 320,
    data: {datasets},
    options: {
      scales: {
        x: {...cost, ticks: {maxTicksLimit: 6, callback: value => money(value, 'compact')}},
        y: axis('time', 'us', [...rows.map(row => row.time_us), ...endsOf(rows.map(pointOf))], false),
      },
    },
    describe: ({dataset, raw}) => `${dataset.label}: ${units.us(raw.y)} for ${money(raw.x)}`,
  });
}

/** Each of `rows` has its `design`, `workload` and `colour`. */
function addDesigns(parent, rows, currency) {
  const money =
      (value, notation) => [value.toLocaleString(
                                'en-US',
                                notation ? {notation, maximumFractionDigits: 1} : {maximumFractionDigits: 0}),
                            currency]
                               .filter(Boolean)
                               .join(' ');
  const workloads = groupBy(rows, row => row.workload);
  workloads.forEach((own, name) => add(parent, 'p', answerFor(name, own, money), 'answer'));
  addTable(parent, [...groupBy(rows, row => row.design)].map(([design, own]) => ({
    design,
    cost: own[0].cost === undefined ? undefined : money(own[0].cost),
    ...Object.fromEntries(own.flatMap(row => [
      [`${row.workload || 'time'} `, timeWithInterval(row)],
      [`in communication${row.workload ? ` (${row.workload})` : ''}`, row.communication_share === undefined ? undefined : units.percent(row.communication_share)],
    ])),
  })), {keys: 1, sorts: false});
  if (rows.some(row => row.time_low_us !== undefined)) {
    add(parent, 'p',
        'Brackets and whiskers are 80% intervals: four real measurements in five should lie within them. ' +
            'Designs that share their unknowns can be told apart even where their intervals overlap.',
        'quiet');
  }
  workloads.forEach((own, name) => {
    const block = add(parent, 'div', '', 'together');
    add(block, 'h3', name);
    const panels = add(block, 'div', '', 'panels');
    const series = [{
      data: own.map(row => row.time_us),
      intervals: own.map(row => intervalOf(row, 'time_us')),
      backgroundColor: own.map(row => colourOf(row.colour)),
    }];
    addBars(
        panels, {title: 'time', unit: 'us', labels: own.map(row => row.design), series, leastHeight: 320});
    if (own.some(row => row.cost !== undefined)) {
      addTimeAgainstCost(panels, own.filter(row => row.cost !== undefined), money);
    }
  });
}
