/** Charts, as Vega-Lite 5, which JupyterLab draws. */
import { isKeywords, refuseKeyword } from '../cp/core/arguments.js';
import type { ArrayLike } from '../cp/core/convert.js';
import { cp } from '../cp/index.js';
import { ValueError } from '../cp/ir/errors.js';
import { formatShape } from '../cp/ir/shape.js';
import { type Bundle, DISPLAY } from './bundle.js';

export interface PlotOptions {
  title?: string;
  xlabel?: string;
  ylabel?: string;
  logx?: boolean;
  logy?: boolean;
}

/** One series, or several by name. */
export type Series = ArrayLike | Record<string, ArrayLike>;

const OPTIONS = ['title', 'xlabel', 'ylabel', 'logx', 'logy'];

/** Shows as a cell's result, or through `display`. */
export class Plot {
  constructor(readonly spec: Record<string, unknown>) {}

  [DISPLAY](): Bundle {
    return {
      'application/vnd.vegalite.v5+json': this.spec,
      'text/plain': `<chart${this.spec.title ? `: ${this.spec.title}` : ''}>`,
    };
  }
}

function numbersOf(data: ArrayLike): number[] {
  const array = cp.asnumpy(data);
  if (array.ndim !== 1 || array.dtype.kind === 'c') {
    throw new ValueError(`plot: a series is a real vector, not ${array.dtype} of shape ${formatShape(array.shape)}`);
  }
  return array.astype('float64').tolist();
}

function chart(mark: 'line' | 'bar', xs: readonly (number | string)[], series: Series, options: PlotOptions): Plot {
  for (const key in options) if (!OPTIONS.includes(key)) refuseKeyword(key, OPTIONS);
  if (mark === 'bar' && (options.logx || options.logy))
    throw new ValueError('plot: bars start at zero, so they take no log axis; use plot.line');
  const isNamed = isKeywords(series);
  const values = Object.entries(isNamed ? (series as Record<string, ArrayLike>) : { '': series as ArrayLike }).flatMap(
    ([name, data]) => {
      const ys = numbersOf(data);
      if (ys.length !== xs.length)
        throw new ValueError(`plot: there are ${xs.length} x values and ${ys.length} y values`);
      return ys.map((y, i) => ({ x: xs[i], y, series: name }));
    },
  );
  const axis = (field: string, title?: string, isLog?: boolean): object => ({
    field,
    type: 'quantitative',
    title: title ?? null,
    ...(isLog && { scale: { type: 'log' } }),
  });
  const categories = {
    field: 'x',
    type: 'nominal',
    title: options.xlabel ?? null,
    sort: null,
    axis: { labelAngle: 0 },
  };
  return new Plot({
    ...(options.title !== undefined && { title: options.title }),
    width: 480,
    height: 260,
    data: { values },
    mark: { type: mark, tooltip: true, ...(mark === 'line' && { point: xs.length <= 32 }) },
    encoding: {
      x: mark === 'bar' ? categories : axis('x', options.xlabel, options.logx),
      y: axis('y', options.ylabel, options.logy),
      ...(isNamed && { color: { field: 'series', type: 'nominal', title: null, sort: null } }),
      ...(isNamed && mark === 'bar' && { xOffset: { field: 'series', sort: null } }),
    },
  });
}

export const plot = {
  /**
   * A line through points. Host and device arrays both work.
   * @example plot.line([1, 2, 3], { squares: [1, 4, 9], cubes: [1, 8, 27] }, { xlabel: 'n' })
   */
  line: (x: ArrayLike, y: Series, options: PlotOptions = {}): Plot => chart('line', numbersOf(x), y, options),

  /**
   * A bar for each label.
   * @example plot.bar(['host', 'device'], [12, 3], { ylabel: 'ms' })
   */
  bar: (labels: readonly string[], heights: Series, options: PlotOptions = {}): Plot =>
    chart('bar', labels, heights, options),
};
