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

const inNaturalOrder = new Intl.Collator('en', {numeric: true}).compare;

/** The first `keys` columns stay in view as the table scrolls, as far as they leave it half of the width. */
function keepKeysInView(frame, keys) {
  const place = () => {
    const lefts = [0];
    for (const cell of [...frame.querySelector('tr').cells].slice(0, keys)) {
      lefts.push(lefts.at(-1) + cell.offsetWidth);
    }
    for (const line of frame.querySelectorAll('tr')) {
      [...line.cells].slice(0, keys).forEach((cell, index) => {
        const stays = index === 0 || lefts[index + 1] < 0.6 * frame.clientWidth;
        cell.classList.toggle('key', stays);
        cell.style.left = stays ? `${lefts[index]}px` : '';
      });
    }
  };
  new ResizeObserver(place).observe(frame);
  return place;
}

/** Of objects, with a column for each of their plain members. A click on a heading sorts by it. */
function addTable(parent, rows, {unitOfColumn = unitOf, keys = 1, sorts = rows.length > 2} = {}) {
  const [mostRows, longText] = [2000, 40];
  const columns = [...new Set(rows.flatMap(Object.keys))].filter(
      column => rows.some(row => (row[column] ?? '') !== '' && typeof row[column] !== 'object'));
  const frame = add(parent, 'div', '', 'scrolls');
  const table = add(frame, 'table');
  const head = add(add(table, 'thead'), 'tr');
  const body = add(table, 'tbody');
  const fill = ordered => {
    body.replaceChildren();
    for (const row of ordered.slice(0, mostRows)) {
      const line = add(body, 'tr');
      for (const column of columns) {
        const value = row[column] ?? '';
        const isNumber = typeof value === 'number';
        add(line, 'td', isNumber ? units[unitOfColumn(column)](value) : value,
            isNumber                    ? 'number' :
                value.length > longText ? 'prose' :
                                          '');
      }
    }
  };
  const placeKeys = keepKeysInView(frame, keys);
  for (const column of columns) {
    const heading = add(head, 'th', '', rows.some(row => typeof row[column] === 'number') ? 'number' : '');
    add(heading, sorts ? 'button' : 'span', headingOf(column)).onclick = !sorts ? null : () => {
      const sign = heading.getAttribute('aria-sort') === 'ascending' ? -1 : 1;
      [...head.cells].forEach(cell => cell.removeAttribute('aria-sort'));
      heading.setAttribute('aria-sort', sign > 0 ? 'ascending' : 'descending');
      const valueOf = row => row.order?.[column] ?? row[column] ?? -Infinity;
      const compare = (a, b) =>
          typeof a === 'number' && typeof b === 'number' ? (a > b) - (a < b) : inNaturalOrder(a, b);
      fill([...rows].sort((a, b) => sign * compare(valueOf(a), valueOf(b))));
      placeKeys();
    };
  }
  fill(rows);
  if (rows.length > mostRows) {
    add(parent, 'p', `These are the first ${mostRows} of ${rows.length} rows.`, 'quiet');
  }
}

/** More than `most` are folded away. */
function addNotes(parent, notes, most = 5) {
  const list = add(notes.length > most ? add(parent, 'details') : parent, 'ul', '', 'quiet');
  notes.forEach(note => add(list, 'li', note));
  if (list.parentNode !== parent) {
    add(list.parentNode, 'summary', `${notes.length} notes`);
  }
}

/** `urlOf` makes the file when the button is pressed. */
function addSaveButton(parent, file, urlOf) {
  add(parent, 'button', `Save as ${file.slice(-3).toUpperCase()}`, 'save').onclick = () => {
    Object.assign(document.createElement('a'), {href: urlOf(), download: file}).click();
  };
}

/** Lines of at most so many characters, broken at spaces where there are any. */
function wrapped(text, width) {
  return text.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S{${width}}`, 'g')) ?? [''];
}

/** `onChoice` gets the index of the label. With one label there is nothing to choose. */
function addChoice(parent, title, labels, chosen, onChoice) {
  if (labels.length < 2) {
    return;
  }
  const select = add(add(parent, 'label', title), 'select');
  select.autocomplete = 'off';  // a browser would otherwise restore the choice, and not its chart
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
