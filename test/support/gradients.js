// Checks value_and_grad against central differences of the function itself, which run on the host.
import assert from 'node:assert/strict';
import { cp, np, value_and_grad } from 'cupola';
import { hostSample, modules } from './parity.js';

export function assertClose(got, want, tolerance = 1e-12, label = '') {
  const [a, b] = [cp.asnumpy(got), np.asarray(want)];
  assert.deepEqual([...a.shape], [...b.shape], label);
  assert.ok(np.allclose(a, b, { rtol: tolerance, atol: tolerance }), `${label}: got ${a}, expected ${b}`);
}

/** A real scalar in which every part of every element counts with a weight of its own. */
function weighed(xp, result) {
  const parts = [result].flat().map((y, seed) => {
    const weights = hostSample(y.dtype.kind === 'c' ? 'complex128' : 'float64', [...y.shape], { seed: seed + 7 });
    return xp.real(xp.sum(xp.multiply(y, xp.asarray(weights))));
  });
  return parts.reduce((a, b) => xp.add(a, b));
}

/** ∂f/∂re + i ∂f/∂im for each element of one argument. */
function differences(f, args, place) {
  const x = args[place];
  const h = 1e-6;
  const slope = (i, step) => {
    const at = (sign) => {
      const moved = x.copy();
      moved.flat.setitem(i, np.add(x.flat.getitem(i), np.multiply(step, sign)));
      return f(...args.with(place, moved)).item();
    };
    return (at(1) - at(-1)) / (2 * h);
  };
  const slopes = (step) => np.array(Float64Array.from({ length: x.size }, (_, i) => slope(i, step))).reshape(x.shape);
  return x.dtype.kind === 'c' ? np.complex(slopes(h), slopes(np.complex(0, h))) : slopes(h);
}

/** `body(xp, ...args)` returns an array or a list of them, and `args` are host arrays. */
export function checkGradient(label, body, args, { on = modules, wrap = (f) => f } = {}) {
  const lossOn =
    (xp) =>
    (...given) =>
      weighed(xp, body(xp, ...given));
  const expected = args.map((_, place) => differences(lossOn(np), args, place));
  for (const [name, xp] of Object.entries(on)) {
    const [value, gradients] = wrap(value_and_grad(lossOn(xp), [...args.keys()]))(...args.map((a) => xp.asarray(a)));
    assertClose(value, lossOn(np)(...args), 1e-10, `${label}, value on ${name}`);
    gradients.forEach((gradient, place) => {
      assert.ok(gradient instanceof xp.ndarray && gradient.dtype === args[place].dtype, label);
      assertClose(gradient, expected[place], 2e-6, `${label}, argument ${place} on ${name}`);
    });
  }
}
