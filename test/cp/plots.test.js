// Plots and array views reduce on the device. The data has planted peaks, so what must survive is known.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cp, np, plot } from 'cupola';
import { COUNTER } from '../../dist/cp/backend/memory/counters.js';
import { arrayBundle } from '../../dist/display/array-view.js';
import { modules, thinned } from '../support/parity.js';

const N = thinned(2_500_003, 20_011);
const rowsOf = ({ spec }) => spec.data.values;
const has = (rows, x, y) => rows.some((row) => row.x === x && row.y === y);

function growth(array, name, body) {
  const { counters } = array.backend.pool;
  const before = counters[COUNTER[name]];
  body();
  return counters[COUNTER[name]] - before;
}

for (const [place, xp] of Object.entries(modules)) {
  const ripple = () => np.sin(np.arange(N, { dtype: 'float64' }));

  test(`${place}: a long line keeps its ends, its peaks and its gaps`, () => {
    const y = ripple();
    const planted = [1, 4321, 9000, N - 2].map((at, i) => [at, i % 2 ? -7 - i : 7 + i]);
    for (const [at, value] of planted) y[at] = value;
    y[4322] = Infinity;
    y['10000:19000'] = NaN;
    const data = xp.asarray(y);
    let chart;
    assert.ok(growth(data, 'downloadedBytes', () => (chart = plot.line(data))) < 80_000);
    const rows = rowsOf(chart);
    assert.ok(rows.length <= 2000);
    for (const [at, value] of planted) assert.ok(has(rows, at, value), `the peak at ${at}`);
    assert.deepEqual([rows[0].x, rows.at(-1).x], [0, N - 1]);
    assert.ok(rows.every((row, i) => i === 0 || row.x > rows[i - 1].x));
    assert.ok(rows.some((row) => row.y === null && row.x >= 10_000 && row.x < 19_000));
    assert.match(chart.spec.title.subtitle, /^9,001 points left out/);
  });

  test(`${place}: a line keeps its detail on a log axis, within xlim, and where x falls`, () => {
    const [x, y] = [xp.arange(N, { dtype: 'float64' }), xp.asarray(ripple())];
    const xs = (chart) => rowsOf(chart).map((row) => row.x);
    assert.deepEqual(xs(plot.line(x, y, { logx: true })).slice(0, 50), np.arange(1, 51).tolist());
    assert.deepEqual(xs(plot.line(x, y, { xlim: [5000.5, 5200.5] })), np.arange(5000, 5202).tolist());
    assert.deepEqual(xs(plot.line(x['::-1'], y['::-1'])), xs(plot.line(x, y)));
  });

  test(`${place}: a path and a cloud keep their outliers`, () => {
    const turns = np.linspace(0, 40, N);
    const [x, y] = [np.cos(turns), np.sin(turns)];
    const move = (at, ...to) => ([x[at], y[at]] = to);
    move(777, 3, 0.5);
    move(N - 9, -0.5, -4);
    move(12_345, 0, 0);
    move(50, NaN, 100);
    const [path, cloud] = [plot.line, plot.scatter].map((draw) => rowsOf(draw(xp.asarray(x), xp.asarray(y))));
    for (const rows of [path, cloud]) {
      assert.ok(rows.length <= 5000 && has(rows, 3, 0.5) && has(rows, -0.5, -4));
      assert.ok(rows.every((row) => row.y !== 100));
    }
    assert.ok(has(cloud, 0, 0), 'a lone point inside the ring');
    const sectors = new Set(cloud.map((row) => Math.floor((Math.atan2(row.y, row.x) / Math.PI) * 16) % 16));
    assert.ok(sectors.size >= 31, 'all of the ring');
  });

  test(`${place}: a histogram counts exactly, and only its last bin is closed`, () => {
    const values = np.remainder(np.arange(N, { dtype: 'float64' }), 11);
    const expected = (value) => Math.floor((N - 1 - value) / 11) + 1;
    const rows = rowsOf(plot.hist(xp.asarray(np.append(values, [NaN, -Infinity])), 5));
    assert.deepEqual(
      rows.map(({ x, x2, y }) => [x, x2, y]),
      [0, 2, 4, 6, 8].map((x) => [x, x + 2, expected(x) + expected(x + 1) + (x === 8 ? expected(10) : 0)]),
    );
  });

  test(`${place}: many bars keep the tallest, with its label`, () => {
    const heights = ripple();
    heights[15_001] = 9;
    assert.ok(has(rowsOf(plot.bar(xp.asarray(heights))), '15001', 9));
  });

  test(`${place}: a large heat map spans its extremes, and comes down small`, () => {
    const [rows, columns] = thinned([2003, 3001], [103, 151]);
    const a = np.zeros([rows, columns]);
    a.setitem([rows - 1, columns - 1], 5);
    a.setitem([7, 9], -3);
    a.setitem([7, 10], NaN);
    const data = xp.asarray(a);
    let spec;
    assert.ok(
      growth(data, 'downloadedBytes', () => ({ spec } = plot.heatmap(data, { width: 30, height: 20 }))) < 10_000,
    );
    assert.deepEqual(spec.layer[1].data.values, [{ value: -3 }, { value: 5 }]);
  });

  test(`${place}: a long band keeps the peaks of both edges, and a large field comes down small`, () => {
    const [low, high] = [ripple(), np.add(ripple(), 3)];
    [low[777], high[N - 9]] = [-8, 9];
    const band = rowsOf(plot.band(np.arange(N), xp.asarray(low), xp.asarray(high)));
    assert.ok(band.length < 4000 && has(band, 777, -8) && band.some(({ x, y2 }) => x === N - 9 && y2 === 9));

    const z = xp.asarray(np.tile(np.arange(601, { dtype: 'float64' }), [thinned(2000, 9), 1]));
    let [contour, quiver] = [];
    assert.ok(growth(z, 'downloadedBytes', () => (contour = plot.contour(z, [150.5], { width: 600 }))) < 600_000);
    const [{ coordinates }] = JSON.parse(contour.spec.layer[0].data.values);
    assert.deepEqual([...new Set(coordinates.flat().map(([x]) => x))], [150.5]);
    assert.ok(growth(z, 'downloadedBytes', () => (quiver = plot.quiver(z, z))) < 20_000);
    assert.ok(rowsOf(quiver).length > 200 && rowsOf(quiver).every(({ x, u }) => x === u));
  });

  test(`${place}: the view of a huge array reads a sample`, () => {
    for (const shape of [[2 ** 40], [2 ** 20, 2 ** 20], [3, 2 ** 20, 2 ** 18]]) {
      const huge = xp.broadcast_to(xp.array(2.5), shape);
      let html;
      assert.ok(growth(huge, 'downloadedBytes', () => (html = arrayBundle(huge)['text/html'])) < 40_000);
      assert.match(html, /2\.5 to 2\.5<br>in a sample of/);
    }
  });
}

test('host and device data mix with no implicit transfer, and nothing stays allocated', (t) => {
  const [x, y] = [np.sin(np.arange(N, { dtype: 'float64' })), cp.arange(N, { dtype: 'float64' })];
  cp.config.implicit_transfers = 'error';
  t.after(() => (cp.config.implicit_transfers = 'allow'));
  const before = cp.get_default_memory_pool().used_bytes();
  assert.ok(has(rowsOf(plot.line(x, y)), 0, 0));
  assert.ok(has(rowsOf(plot.scatter(y, x)), 0, 0));
  assert.equal(y.backend.pool.used, before);
});
