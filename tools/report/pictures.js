// Drawings that are no charts: the fabric, and the ranks' timeline.
'use strict';

function addShape(parent, tag, attributes, title = '') {
  const shape = parent.appendChild(document.createElementNS('http://www.w3.org/2000/svg', tag));
  Object.entries(attributes).forEach(([name, value]) => shape.setAttribute(name, value));
  if (title) {
    addShape(shape, 'title', {}).textContent = title;
  }
  return shape;
}

function addLabel(parent, text, x, y, attributes = {}) {
  addShape(parent, 'text', {x, y, 'font-size': 12, fill: '#3c4554', ...attributes}).textContent = text;
}

function addDrawing(parent, title, width, height) {
  const figure = add(parent, 'figure');
  const drawing = addShape(
      add(figure, 'div', '', 'drawing'), 'svg',
      {viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': title, 'font-family': 'sans-serif'});
  addShape(drawing, 'rect', {width, height, fill: '#fff'});
  addSaveButton(
      figure, `${title}.svg`,
      () => `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(drawing))}`);
  return drawing;
}

/** From pale blue for an idle link, through orange, to dark red for one that is always busy. */
function loadColour(share) {
  const stops = [[200, 215, 230], [230, 159, 0], [150, 10, 10]];
  const [from, to, part] =
      share < 0.5 ? [stops[0], stops[1], 2 * share] : [stops[1], stops[2], 2 * share - 1];
  return `rgb(${from.map((value, index) => Math.round(value + (to[index] - value) * part))})`;
}

/** Each level is a row, with the nodes at the bottom. */
function addFabricPicture(parent, edges) {
  const [width, rowHeight, top, bottom] = [1040, 130, 130, 150];
  const ends = edges.flatMap(edge => [[edge.from_level, edge.from], [edge.to_level, edge.to]]);
  const rows = [...groupBy(ends, ([level]) => level)].sort(([a], [b]) => b - a);
  const places = new Map();
  rows.forEach(([level, own], row) => {
    const names = [...new Set(own.map(([, name]) => name))].sort(inNaturalOrder);
    names.forEach((name, index) => places.set(`${level} ${name}`, {
      name,
      level,
      crowd: names.length,
      x: 70 + (width - 90) * (index + 0.5) / names.length,
      y: top + row * rowHeight
    }));
  });
  const drawing = addDrawing(parent, 'the fabric', width, top + (rows.length - 1) * rowHeight + bottom);
  const placeOf = (edge, end) => places.get(`${edge[`${end}_level`]} ${edge[end]}`);
  for (const edge of [...edges].sort((a, b) => a.utilisation - b.utilisation)) {
    const [a, b] = [placeOf(edge, 'from'), placeOf(edge, 'to')];
    const rise = Math.min(30 + Math.abs(a.x - b.x) / 5, 1.6 * rowHeight);
    const curve = a === b ? 'c -22 -40 22 -40 0 0' : `Q ${(a.x + b.x) / 2} ${a.y - rise} ${b.x} ${b.y}`;
    addShape(
        drawing, 'path', {
          d: `M ${a.x} ${a.y} ${a.y === b.y ? curve : `L ${b.x} ${b.y}`}`,
          fill: 'none',
          stroke: loadColour(edge.utilisation),
          'stroke-width': 1.2 + 2 * edge.utilisation,
        },
        `${edge.from} – ${edge.to}: ${edge.cables > 1 ? `the busiest of ${edge.cables} cables is ` : ''}${
            units.percent(edge.utilisation)} busy`);
  }
  for (const {name, level, crowd, x, y} of places.values()) {
    addShape(
        drawing, 'rect',
        {x: x - 6, y: y - 6, width: 12, height: 12, rx: level === 0 ? 6 : 1, fill: '#3c4554'}, name);
    const slanted = {'text-anchor': 'end', transform: `rotate(-60 ${x} ${y + 16})`, 'font-size': 11};
    const outline = {stroke: '#fff', 'stroke-width': 3, 'paint-order': 'stroke'};
    addLabel(
        drawing, name.length > 28 ? `…${name.slice(-27)}` : name, x, y + (crowd > 8 ? 16 : 22),
        {...outline, ...(crowd > 8 ? slanted : {'text-anchor': 'middle'})});
  }
  [0, 0.25, 0.5, 0.75, 1].forEach((share, index) => {
    addShape(drawing, 'rect', {x: 10 + 70 * index, y: 8, width: 22, height: 6, fill: loadColour(share)});
    addLabel(drawing, units.percent(share), 36 + 70 * index, 15);
  });
  add(parent, 'p',
      'A line\'s colour is the share of the run in which its busiest cable is busy. Circles are nodes, and squares are switches.',
      'quiet');
}

function addTimeline(parent, {length_us, lanes, hops}) {
  const [width, left, top, laneHeight] = [1040, 90, 30, 18];
  const span = width - left - 40;
  const bottom = top + lanes.length * laneHeight;
  const drawing = addDrawing(parent, 'the timeline', width, bottom + 26);
  const kinds = [['computing', 'computing', '#56b4e9'], ['in_library', 'in the library', '#009e73']];
  lanes.forEach((lane, row) => {
    const y = top + (row + 1) * laneHeight - 2;
    addLabel(drawing, `rank ${lane.rank}`, left - 8, y - 3, {'text-anchor': 'end'});
    addShape(drawing, 'rect', {x: left, y: y - 14, width: span, height: 14, fill: '#f1f3f6'});
    for (const [name, , fill] of [...kinds].reverse()) {
      const heights = lane[name].map(
          (own, bin) => Math.min(own + (name === 'in_library' ? lane.computing[bin] : 0), 100));
      const steps = heights.map(height => `V ${y - 0.14 * height} h ${span / heights.length}`);
      addShape(drawing, 'path', {d: `M ${left} ${y} ${steps.join(' ')} V ${y} Z`, fill});
    }
  });
  const rows = new Map(lanes.map((lane, row) => [lane.rank, top + (row + 0.5) * laneHeight]));
  const xOf = time => left + span * Math.min(time / length_us, 1);
  const corners = hops.flatMap(([source, destination, start, end]) => [[source, start], [destination, end]]);
  if (corners.length > 0) {
    const whole =
        [[corners[0][0], 0], ...corners, ...(hops.length < 4000 ? [[corners.at(-1)[0], length_us]] : [])];
    const d = whole.map(([rank, time], index) => {
      const command = index > 0 && rows.has(whole[index - 1][0]) ? 'L' : 'M';
      return rows.has(rank) ? `${command} ${xOf(time)} ${rows.get(rank)}` : '';
    });
    addShape(
        drawing, 'path', {d: d.join(' '), fill: 'none', stroke: '#d55e00', 'stroke-width': 2},
        'the critical path');
  }
  [0, 0.25, 0.5, 0.75, 1].forEach(
      share => addLabel(
          drawing, units.us(share * length_us), xOf(share * length_us), bottom + 16,
          {'text-anchor': 'middle'}));
  [...kinds, ['', 'waiting', '#f1f3f6'], ['', 'critical path', '#d55e00']].forEach(
      ([, label, fill], index) => {
        addShape(drawing, 'rect', {x: left + 130 * index, y: 6, width: 22, height: 10, fill});
        addLabel(drawing, label, left + 28 + 130 * index, 15);
      });
  add(parent, 'p',
      'These are the ranks that the path visits most. It is drawn from one message between nodes to the next, and has gaps at other ranks.',
      'quiet');
}
