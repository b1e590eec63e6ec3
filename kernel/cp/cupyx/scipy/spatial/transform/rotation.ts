/** The class behind `Rotation`, and the help of its members. `methods.ts` defines those. */
import type { Backend } from '../../../../backend/backend.js';
import { compareByValue } from '../../../../core/array/comparable.js';
import { Composite } from '../../../../core/array/composite.js';
import type { Index } from '../../../../core/array/index-syntax.js';
import type { NDArray } from '../../../../core/array/ndarray.js';
import { bring } from '../../../../core/array/placement.js';
import { withNegativeIndices } from '../../../../core/array/tuple.js';
import type { Method } from '../../../../core/calls/routine-types.js';
import { describeValue } from '../../../../ir/errors.js';
import type { Shape } from '../../../../ir/shape.js';
import type { ROUTINES } from './methods.js';

type MethodOf<Name extends keyof typeof ROUTINES> = Method<(typeof ROUTINES)[Name]>;

/** One rotation in three dimensions, or a stack of them. `p * q` is `q` and then `p`, and `r ** t` scales the angle. */
export abstract class Rotation extends Composite {
  /** One of a stack. */
  [index: number]: Rotation;
  /** A slice of a stack, as in `r['1:']`. */
  [index: `${string}:${string}`]: Rotation;

  /**
   * Unit quaternions, as x, y, z, w, or with `scalar_first` as w, x, y, z. `canonical` makes w positive.
   * @example cupyx.scipy.spatial.transform.Rotation.identity().as_quat()
   */
  declare readonly as_quat: MethodOf<'as_quat'>;
  /**
   * 3 by 3 matrices.
   * @example cupyx.scipy.spatial.transform.Rotation.from_euler('z', 1).as_matrix()
   */
  declare readonly as_matrix: MethodOf<'as_matrix'>;
  /**
   * Vectors along the axes, as long as the angles.
   * @example cupyx.scipy.spatial.transform.Rotation.from_euler('z', 1).as_rotvec()
   */
  declare readonly as_rotvec: MethodOf<'as_rotvec'>;
  /**
   * The angles about three fixed axes, such as 'xyz', or three moving ones, such as 'ZYX'.
   * @example cupyx.scipy.spatial.transform.Rotation.from_rotvec([0, 0, 1]).as_euler('ZYX', { degrees: true })
   */
  declare readonly as_euler: MethodOf<'as_euler'>;
  /**
   * Modified Rodrigues parameters: each axis times the tangent of a quarter of its angle.
   * @example cupyx.scipy.spatial.transform.Rotation.from_euler('z', 1).as_mrp()
   */
  declare readonly as_mrp: MethodOf<'as_mrp'>;
  /**
   * Rotates vectors of shape (…, 3), which broadcast against the stack.
   * @example cupyx.scipy.spatial.transform.Rotation.from_euler('z', 1).apply(cp.ones([5, 3]))
   */
  declare readonly apply: MethodOf<'apply'>;
  /**
   * The rotations that undo these.
   * @example cupyx.scipy.spatial.transform.Rotation.from_euler('z', 1).inv()
   */
  declare readonly inv: MethodOf<'inv'>;
  /**
   * `this * other`: `other`, and then this.
   * @example const r = cupyx.scipy.spatial.transform.Rotation.from_euler('z', 1); r.compose(r)
   */
  declare readonly compose: MethodOf<'compose'>;
  /**
   * `this ** n`: about the same axes, by `n` times the angles.
   * @example cupyx.scipy.spatial.transform.Rotation.from_euler('z', 1).power(0.5)
   */
  declare readonly power: MethodOf<'power'>;
  /**
   * The angles, from 0 to π.
   * @example cupyx.scipy.spatial.transform.Rotation.from_euler('z', 1).magnitude()
   */
  declare readonly magnitude: MethodOf<'magnitude'>;
  /**
   * Whether the angle to `other` is below `atol`, which is 1e-8 radians unless given.
   * @example const r = cupyx.scipy.spatial.transform.Rotation.from_euler('z', 1); r.approx_equal(r.inv())
   */
  declare readonly approx_equal: MethodOf<'approx_equal'>;
  /**
   * The rotation whose matrix is nearest to those of the stack, in the least-squares sense.
   * @example cupyx.scipy.spatial.transform.Rotation.from_euler('z', [[0], [1]]).mean()
   */
  declare readonly mean: MethodOf<'mean'>;

  /** @internal `quaternions` are of unit length, and nothing else refers to them. */
  constructor(/** @internal */ readonly quaternions: NDArray) {
    super();
  }

  /** The shape of the stack. */
  get shape(): Shape {
    return withNegativeIndices(this.quaternions.shape.slice(0, -1));
  }

  /** Whether this is one rotation, and not a stack. */
  get single(): boolean {
    return this.quaternions.ndim === 1;
  }

  /** The length of a stack's first axis. */
  get length(): number {
    if (this.single) throw new TypeError('a single rotation has no length; test r.single first');
    return this.quaternions.length;
  }

  /** @internal */
  get backend(): Backend {
    return this.quaternions.backend;
  }

  /**
   * A copy of a part of a stack.
   * @example cupyx.scipy.spatial.transform.Rotation.identity(3).getitem([0, 2])
   */
  abstract override getitem(...index: Index[]): Rotation;

  /**
   * Replaces a part of a stack.
   * @example const { Rotation } = cupyx.scipy.spatial.transform; Rotation.identity(3).setitem([0], Rotation.random())
   */
  abstract override setitem(index: readonly Index[], value: Rotation): void;

  *[Symbol.iterator](): Iterator<Rotation> {
    for (let i = 0; i < this.length; i++) yield this.getitem(i);
  }

  /** @internal */
  override update(): boolean {
    return false;
  }

  /** @internal */
  override truth(): boolean {
    return true;
  }
}

/** The class is abstract only in that its methods come from `methods.ts`. */
export const rotationOf = (quaternions: NDArray): Rotation =>
  new (Rotation as unknown as new (quaternions: NDArray) => Rotation)(quaternions);

/** The quaternions of an argument, on the routine's device. */
export function quaternionsOf(value: unknown, name: string): NDArray {
  if (value instanceof Rotation) return bring(value.quaternions);
  throw new TypeError(
    `${name} must be a Rotation, not ${describeValue(value)}; make one with Rotation.from_quat or its kin`,
  );
}

compareByValue(Rotation.prototype);
