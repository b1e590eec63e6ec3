// 3-D plots and audio. The data has planted features, so what must survive a reduction is known.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { cp, cupyx, np, plot } from 'cupola';
import { COUNTER } from '../../dist/cp/backend/memory/counters.js';
import { firstCamera } from '../../dist/display/plot/space/view/camera.js';
import { Picture } from '../../dist/display/plot/space/view/picture.js';
import { HOLE, SCENE, STEPS, verticesOf } from '../../dist/display/plot/space/view/scene.js';
import { scratchFolder } from '../support/scratch.js';

const at = scratchFolder();
const sceneOf = (kind, ...args) => plot[kind](...args).drawing.live[SCENE];

/** The vertices in the data's units, as a reader would take them from the ticks. A hole is null. */
function pointsOf(scene) {
  const { positions } = verticesOf(scene);
  const read = scene.axes.map(({ ticks }) => {
    const [a, b] = [ticks[0], ticks.at(-1)];
    return (step) => Number(a.text) + ((step / STEPS - a.at) / (b.at - a.at)) * (b.text - a.text);
  });
  return Array.from({ length: positions.length / 3 }, (_, i) =>
    positions[3 * i] === HOLE ? null : read.map((valueOf, axis) => valueOf(positions[3 * i + axis])),
  );
}

const isNear = (point, [x, y, z], within = 0.002) =>
  point !== null && Math.hypot(point[0] - x, point[1] - y, point[2] - z) <= within;

test('a huge georeferenced cloud keeps its outliers and its thin parts, and says that it is reduced', () => {
  const N = 1_000_000;
  const ORIGIN = [512_000, 5_412_000, 300];
  const ground = np.random.default_rng(0).uniform([0, 0, 0], [20, 20, 0.05], [N, 3]);
  const wire = np.linspace([0, 3, 6], [20, 17, 6], 60).tolist();
  const planted = [[10, 10, 3], [-4, 2, 1], [5, 5, 12], ...wire];
  const points = cp.asarray(np.add(np.concatenate([ground, planted, [[NaN, 900, 900]]]), ORIGIN));
  const { counters } = points.backend.pool;
  const before = counters[COUNTER.downloadedBytes];
  const scene = sceneOf('scatter3d', points);
  assert.ok(counters[COUNTER.downloadedBytes] - before < 60_000 * 8 * 7);
  const kept = pointsOf(scene).map((point) => point.map((value, axis) => value - ORIGIN[axis]));
  assert.ok(kept.length > 29_000 && kept.length <= 60_000, String(kept.length));
  const raised = kept.filter(([, , z]) => z > 0.5);
  assert.equal(raised.length, planted.length);
  for (const point of planted)
    assert.ok(
      raised.some((each) => isNear(each, point)),
      String(point),
    );
  const patches = new Set(
    kept.filter(([x, , z]) => x > 0 && z < 0.5).map(([x, y]) => [Math.trunc(2 * x), Math.trunc(2 * y)].join()),
  );
  assert.ok(patches.size >= 1600, 'all of the ground');
  const counts = [kept.length, N + planted.length].map((count) => count.toLocaleString('en'));
  assert.deepEqual(scene.notes, [
    `${counts[0]} of ${counts[1]} points shown: one for each occupied voxel`,
    '1 point left out: not finite',
  ]);
  np.testing.assert_allclose(scene.sides, [1, 20 / 24, 12 / 24], { atol: 1e-3 });
});

test('points come as columns, rows or a file gives them, and limits crop them', () => {
  const rows = [
    [0, 0, 0],
    [1, 2, 3],
    [4, 5, 6],
  ];
  const scene = sceneOf('scatter3d', rows);
  assert.ok(pointsOf(scene).every((point, i) => isNear(point, rows[i])));
  assert.deepEqual(sceneOf('scatter3d', [0, 1, 4], cp.array([0, 2, 5]), Int8Array.of(0, 3, 6)), scene);
  const cropped = pointsOf(sceneOf('scatter3d', rows, { zlim: [7, 1] }));
  assert.ok(cropped.length === 2 && isNear(cropped[0], rows[1]));
  const colors = np.array(
    [
      [255, 0, 0, 9],
      [0, 128, 0, 9],
      [1, 2, 3, 9],
    ],
    'uint8',
  );
  assert.deepEqual(
    [...verticesOf(sceneOf('scatter3d', { points: rows, colors })).colors],
    [255, 0, 0, 0, 128, 0, 1, 2, 3],
  );
  const logs = sceneOf('scatter3d', rows, { color: [1, 0, 10], vmax: 100, log: true, cmap: 'gray', colorbar: 'mass' });
  const { colors: shades, palette } = verticesOf(logs);
  assert.deepEqual(
    [...shades].map((shade) => palette[3 * shade]),
    [0, 0x99, 128],
  );
  assert.equal(logs.bar.label, 'mass');
  assert.equal(scene.bar, undefined);
  for (const color of ['red', '#f00', '#ff0000'])
    assert.deepEqual([...verticesOf(sceneOf('scatter3d', rows, { color })).palette], [255, 0, 0]);
  assert.equal(sceneOf('scatter3d', np.zeros([0, 3])).positions, '');
});

test('a large surface keeps a spike, a pit, a ridge and a hole, and a slope stays an even grid', () => {
  const [x, y] = [np.linspace(0, 6, 601), np.linspace(0, 5, 501)];
  const z = np.add(np.multiply(x, 0.5), y.reshape(-1, 1));
  const slope = pointsOf(sceneOf('surface', x, y, cp.asarray(z)));
  assert.ok(
    slope.every((point, i) => isNear(point, [slope[i % 200][0], slope[i - (i % 200)][1], point[0] / 2 + point[1]])),
  );
  assert.ok(isNear(slope[0], [0, 0, 0]) && isNear(slope.at(-1), [6, 5, 8]));
  z['101, 302'] = 6;
  z['403, 52'] = 1;
  z['252, :'] = 9;
  z['450:470, 400:430'] = NaN;
  const scene = sceneOf('surface', x, y, cp.asarray(z));
  const kept = pointsOf(scene);
  for (const point of [
    [3.02, 1.01, 6],
    [0.52, 4.03, 1],
  ])
    assert.ok(
      kept.some((each) => isNear(each, point)),
      String(point),
    );
  assert.equal(kept.filter((point) => point?.[2] > 8.9).length, 200);
  assert.ok(kept.includes(null));
  assert.match(scene.notes.join(), /^200 × 200 of 501 × 601 points shown.*,600 points left out/);
});

/** The colour at a place in the box's area, from -1 to 1 rightwards and upwards. */
function colorAt(scene, right, up) {
  const picture = new Picture(scene);
  picture.draw(firstCamera(scene));
  const { box, raster } = picture;
  const density = raster.width / picture.width;
  const [x, y] = [box.left + (box.width * (1 + right)) / 2, box.top + (box.height * (1 - up)) / 2];
  const pixel = Math.round(y * density) * raster.width + Math.round(x * density);
  return [...raster.pixels.subarray(4 * pixel, 4 * pixel + 4)];
}

test('the nearer dot hides the further, in a right-handed view', () => {
  const points = [
    [1, 0, 0],
    [-1, 0, 0],
    [0, 1, 0],
  ];
  const options = { color: np.eye(3), ylim: [-1.04, 1.04], zlim: [-1, 1], elev: 0, size: 900, width: 200, height: 200 };
  const [fromX, fromBehind] = [0, 180].map((azim) => sceneOf('scatter3d', points, { ...options, azim }));
  assert.deepEqual(colorAt(fromX, 0, 0), [255, 0, 0, 255]);
  assert.deepEqual(colorAt(fromBehind, 0, 0), [0, 255, 0, 255]);
  assert.deepEqual(
    [colorAt(fromX, 0.68, 0), colorAt(fromX, -0.68, 0)],
    [
      [0, 0, 255, 255],
      [0, 0, 0, 0],
    ],
  );
  assert.deepEqual(colorAt(fromBehind, -0.68, 0), [0, 0, 255, 255]);
});

test('a surface fills its cells, but for the corner that is missing', () => {
  const scene = sceneOf(
    'surface',
    [
      [0, 0],
      [0, NaN],
    ],
    { azim: -90, elev: 90, width: 200, height: 200 },
  );
  assert.deepEqual([colorAt(scene, -0.3, -0.3)[3], colorAt(scene, 0.3, 0.3)[3]], [255, 0]);
});

test('the static image has the dots, and the labels as text', () => {
  const chart = plot.scatter3d([[0, 0, 0]], { color: 'red', size: 400, zlabel: '<b> & c' });
  for (const name of ['still.png', 'still.svg']) chart.save(at(name));
  const rgb = cp.asnumpy(cupyx.io.read_image(at('still.png')))['..., :3'];
  const area = np
    .all(np.equal(rgb, [255, 0, 0]), 2)
    .sum()
    .item();
  assert.ok(area > 300 && area <= 400, String(area));
  assert.match(readFileSync(at('still.svg'), 'utf8'), /fill="black"[^>]*>&lt;b&gt; &amp; c</);
});

test('bad 3-D arguments are refused', () => {
  const p = np.eye(3);
  for (const [call, message] of [
    [() => plot.scatter3d(np.zeros([3, 9])), /^plot.scatter3d: .*\(N, 3\), not \(3, 9\); pass points.T/],
    [() => plot.scatter3d([1], [1, 2], [1]), /equally long/],
    [() => plot.scatter3d([1], [1]), /takes x, y, z; or points/],
    [() => plot.scatter3d(p, { logx: true }), /unknown keyword 'logx'/],
    [() => plot.scatter3d(p, { color: [1, 2] }), /color must have the shape \(3,\), or \(3, 3\)/],
    [() => plot.scatter3d(p, { color: p, cmap: 'gray' }), /cmap has no use/],
    [() => plot.scatter3d(p, { color: np.multiply(p, 200) }), /runs from 0 to 1; give the range as vmin and vmax/],
    [() => plot.scatter3d(p, { elev: 91 }), /elev must be from -90 to 90/],
    [() => plot.surface([1, 2]), /z must be a matrix/],
    [() => plot.surface([1, 2], [1, 2, 3], np.zeros([2, 3])), /3 values, one for each column/],
  ])
    assert.throws(call, { message });
});

function played(...args) {
  plot.audio(...args).save(at('played.wav'));
  const [rate, samples] = cupyx.io.read_wav(readFileSync(at('played.wav')));
  return [rate, samples.tolist()];
}

test('audio is 16 bits at full volume, or as loud as its type says', () => {
  const rate = 8000;
  assert.deepEqual(played(cp.array([0, 3, -6, 6]), { rate }), [rate, [0, 16384, -32768, 32767]]);
  assert.deepEqual(played([0, 0], { rate }), [rate, [0, 0]]);
  assert.deepEqual(played([[0.5, -0.25]], { rate, normalize: false }), [rate, [[16384, -8192]]]);
  assert.deepEqual(played([rate, np.array([128, 0, 192], 'uint8')], { normalize: false }), [rate, [0, -32768, 16384]]);
  assert.deepEqual(played([rate, np.array([2 ** 30], 'int32')], { rate: 9000, normalize: false }), [9000, [16384]]);
  for (const [call, message] of [
    [() => plot.audio([0, 1]), /^plot.audio: needs the number of samples in a second/],
    [() => plot.audio([0, 1], rate), /an object of options/],
    [() => plot.audio([0, 1], { rate: 100 }), /rates from 3,000/],
    [() => plot.audio([0, NaN], { rate }), /nan_to_num/],
    [() => plot.audio([0, 1.5], { rate, normalize: false }), /reach 1.5/],
    [() => plot.audio(np.zeros([2, 99]), { rate }), /pass samples.T/],
    [() => plot.audio(np.broadcast_to(0.5, [5_000_001, 2]), { rate }), /past the limit of 10,000,000, which is 625 s/],
  ])
    assert.throws(call, { message });
});
