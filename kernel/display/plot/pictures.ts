/** Writes heat maps, images and contours as Vega-Lite layers. */
import { pngUrl } from '../colors.js';
import { formatAlong } from '../numbers.js';
import { upTo } from './data.js';
import { MARK, barAlone, barLegend, shading } from './encodings.js';
import { type Colors, LEVEL_DIGITS, type Layer } from './figure.js';
import { positionsOf } from './marks.js';
import type { Panel } from './panel.js';
import { dashOf } from './style.js';
import type { Spec } from './vega-lite.js';

/** Vega draws an image the right way up, whichever way its axes run. */
function pixelsAlong({ grid, extent }: Layer<'grid'>, { x, y }: Panel): Uint8ClampedArray {
  const { rows, columns } = grid;
  const [isMirrored, isFlipped] = [x.scale.span * extent.across.span < 0, y.scale.span * extent.up.span < 0];
  if (!isMirrored && !isFlipped) return grid.pixels();
  const words = new Uint32Array(grid.pixels().buffer);
  const turned = words.map((_, i) => {
    const [row, column] = [Math.floor(i / columns), i % columns];
    return words[(isFlipped ? rows - 1 - row : row) * columns + (isMirrored ? columns - 1 - column : column)];
  });
  return new Uint8ClampedArray(turned.buffer);
}

export function gridSpecs(layer: Layer<'grid'>, panel: Panel): Spec[] {
  const { grid, extent, colors, settings } = layer;
  const { rows, columns, values } = grid;
  const { across, up } = extent;
  const { alpha = 1 } = settings;
  const encoding = { ...positionsOf(panel), x2: { field: 'x2' }, y2: { field: 'y2' } };
  const color = colors && shading(colors, panel.height);
  if (values) {
    const cells = Array.from(values, (value, i) => {
      const [row, column] = [Math.floor(i / columns), i % columns];
      const [x, x2] = [column, column + 1].map((edge) => across.valueAt(edge / columns));
      const [y, y2] = [row, row + 1].map((edge) => up.valueAt(1 - edge / rows));
      return { x, x2, y, y2, value };
    });
    // Opaque cells overlap a little, which hides the seams where their edges fall within a pixel.
    const overlap = {
      x2Offset: Math.sign(across.span * panel.x.scale.span),
      y2Offset: Math.sign(up.span * panel.y.scale.span),
    };
    const mark = { type: 'rect', ...MARK, ...(alpha === 1 ? overlap : { fillOpacity: alpha }) };
    const data = { values: cells.filter(({ value }) => !Number.isNaN(value)) };
    return [{ data, mark, encoding: { ...encoding, color, tooltip: [{ field: 'value' }] } }];
  }
  // Where a cell is smaller than a pixel, sharp pixels would skip some cells.
  const shown = [(panel.width * across.span) / panel.x.scale.span, (panel.height * up.span) / panel.y.scale.span];
  const smooth = grid.isSmooth || Math.abs(shown[0]) < columns - 1 || Math.abs(shown[1]) < rows - 1;
  const box = { x: across.start, x2: across.end, y: up.end, y2: up.start };
  const picture = {
    data: { values: [{ ...box, url: pngUrl(pixelsAlong(layer, panel), columns, rows) }] },
    mark: { type: 'image', ...MARK, aspect: false, smooth, opacity: alpha },
    encoding: { ...encoding, url: { field: 'url', type: 'nominal' } },
  };
  if (!color || colors.bar === false) return [picture];
  return [picture, barAlone(color, [colors.scale.start, colors.scale.end])];
}

/** The colour bar has a tick at each level that there is room for. Filled contours have a block for each colour. */
function levelBar({ levels, thresholds, isFilled }: Layer<'contour'>, colors: Colors, height: number): Spec {
  const every = Math.ceil((18 * thresholds.length) / height);
  const ticks = formatAlong(thresholds, LEVEL_DIGITS)
    .map((text, i) => ({ value: isFilled ? i : thresholds[i], text }))
    .filter(({ value }, i) => i % every === 0 && (isFilled || colors.scale.covers(value)));
  if (!isFilled) return barAlone(shading(colors, height, ticks), [colors.scale.start, colors.scale.end]);
  // Beyond the outer levels nothing is drawn.
  const range = ['transparent', ...levels.map(({ color }) => color), 'transparent'];
  const scale = { type: 'threshold', domain: upTo(thresholds.length), range };
  const { values: _values, ...legend } = barLegend(colors.bar || '', height, ticks);
  return barAlone({ field: 'value', type: 'quantitative', scale, legend }, [0]);
}

/**
 * Only Vega's geographic marks draw shapes with holes, so contours are those, placed in pixels. They are a string of
 * JSON, since a saved notebook would give each number in a list a line.
 */
export function contourSpecs(layer: Layer<'contour'>, panel: Panel): Spec[] {
  const { levels, isFilled, colors, series, settings } = layer;
  const { alpha = 1, linewidth = 1.3 } = settings;
  const toPixel = ([x, y]: number[]): number[] =>
    [panel.x.scale.position(x) * panel.width, (1 - panel.y.scale.position(y)) * panel.height].map(
      (at) => Math.round(10 * at) / 10,
    );
  const shapes = levels
    .filter(({ paths }) => paths.length > 0)
    .map(({ text, color, paths }) => ({
      type: isFilled ? 'Polygon' : 'MultiLineString',
      coordinates: paths.map((path) => path.map(toPixel)),
      level: text,
      color: colors ? color : series[0].color,
    }));
  const color = { field: 'color', type: 'nominal', scale: null };
  // An outline in an area's own colour hides the seam to the next.
  const style = isFilled
    ? { fillOpacity: alpha, strokeWidth: alpha === 1 ? 0.6 : 0 }
    : { filled: false, strokeOpacity: alpha, strokeWidth: linewidth, strokeDash: dashOf(series[0]) };
  return [
    {
      data: { values: JSON.stringify(shapes), format: { type: 'json' } },
      projection: { type: 'identity', scale: 1, translate: [0, 0] },
      mark: { type: 'geoshape', ...MARK, ...style, strokeJoin: 'round' },
      encoding: { stroke: color, ...(isFilled && { fill: color }), tooltip: [{ field: 'level' }] },
    },
    { data: { values: [] }, mark: { type: 'point', ...MARK }, encoding: positionsOf(panel) },
    ...(colors && colors.bar !== false ? [levelBar(layer, colors, panel.height)] : []),
  ];
}
