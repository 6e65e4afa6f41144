// Numbers as people read them.
'use strict';

function scaled(value, base, units, digits = 4) {
  let step = 0;
  for (; Math.abs(value) >= base * (1 - 1e-9) && step < units.length - 1; step++) {
    value /= base;
  }
  return `${Number(value.toPrecision(digits))} ${units[step]}`;
}

const units = {
  '': value => Number.isInteger(value) ? value.toLocaleString('en-US') : String(Number(value.toPrecision(4))),
  bytes: value => scaled(value, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB']),
  us: value => scaled(value * 1e3, 1000, ['ns', 'µs', 'ms', 's']),
  brief: value => scaled(value * 1e3, 1000, ['ns', 'µs', 'ms', 's'], 3),
  rate: value => scaled(value * 8, 1000, ['b/s', 'kb/s', 'Mb/s', 'Gb/s', 'Tb/s']),
  MBps: value => scaled(value * 1e6, 1000, ['B/s', 'kB/s', 'MB/s', 'GB/s', 'TB/s']),
  Gbps: value => units.rate(value * 1e6),
  percent: value => `${Number((100 * value).toFixed(1))}%`,
  change: value => `${value > 0 ? '+' : ''}${units.percent(value)}`,
  deviation: value => {
    const times = Math.max(1 + value, 1 / (1 + value));
    const size = times < 2 ? units.percent(Math.abs(value)) : `${times.toFixed(1)} times`;
    return `predicted ${size} too ${value > 0 ? 'slow' : 'fast'}`;
  },
};

/** The unit of a column of results. */
function unitOf(column) {
  const patterns = {
    us: /_us$/,
    Gbps: /^rate_MBps$/,
    MBps: /_MBps$/,
    bytes: /bytes$/,
    deviation: /^(bias|deviation)$/,
    percent: /(error|coverage|spread|utilisation|share|of_peers)$/,
  };
  return Object.keys(patterns).find(unit => patterns[unit].test(column)) ?? '';
}

/** Values carry their unit, so the heading drops it. */
function headingOf(column) {
  return column.includes('.') ? column :
                                column.replace(/_(us|MBps)$|(?<=^size)_bytes$/, '').replaceAll('_', ' ');
}
