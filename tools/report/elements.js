// The page's parts. A string becomes a text node and never markup, so users' names stay text.
'use strict';

function add(parent, tag, text = '', className = '') {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  element.className = className;
  return element;
}

function addSection(parent, title) {
  const section = add(parent, 'section');
  add(section, 'h2', title);
  return section;
}

/** Of objects, with a column for each of their plain members. */
function addTable(parent, rows, unitOfColumn = unitOf) {
  const mostRows = 2000;
  const shown = rows.slice(0, mostRows);
  const columns = [...new Set(shown.flatMap(Object.keys))].filter(
      column => shown.some(row => (row[column] ?? '') !== '' && typeof row[column] !== 'object'));
  const table = add(add(parent, 'div', '', 'scrolls'), 'table');
  const head = add(add(table, 'thead'), 'tr');
  for (const column of columns) {
    add(head, 'th', headingOf(column), shown.some(row => typeof row[column] === 'number') ? 'number' : '');
  }
  const body = add(table, 'tbody');
  for (const row of shown) {
    const line = add(body, 'tr');
    for (const column of columns) {
      const value = row[column] ?? '';
      const isNumber = typeof value === 'number';
      add(line, 'td', isNumber ? units[unitOfColumn(column)](value) : value, isNumber ? 'number' : '');
    }
  }
  if (rows.length > mostRows) {
    add(parent, 'p', `These are the first ${mostRows} of ${rows.length} rows.`, 'quiet');
  }
}

/** `onChoice` gets the index of the label. With one label there is nothing to choose. */
function addChoice(parent, title, labels, chosen, onChoice) {
  if (labels.length < 2) {
    return;
  }
  const select = add(add(parent, 'label', title), 'select');
  labels.forEach(label => add(select, 'option', label));
  select.selectedIndex = chosen;
  select.onchange = () => onChoice(select.selectedIndex);
}

function clear(element) {
  element.querySelectorAll('canvas').forEach(canvas => Chart.getChart(canvas)?.destroy());
  element.replaceChildren();
}

/** A Map of lists, in the order of first appearance. */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    (groups.get(key) ?? groups.set(key, []).get(key)).push(item);
  }
  return groups;
}
