/** Draws a figure as SVG, for its static image. Vega would take most of a second to load. */
import { colorize, seriesColor, stopsOf } from '../colors.js';
import { escapeHtml } from '../html.js';
import { pngUrl } from '../png.js';
import { type Colors, type Figure, NO_VALUE, type Points, SLANT, textWidth } from './figure.js';
import { isDrawable } from './scale.js';

const PAD = 8;
const TICK = 5;
const LINE_HEIGHT = 16;
const KEY_GAP = 18;
const SWATCH = 16;
const MAX_LABEL = 28;
const RULE = '#888';

type Attributes = Record<string, string | number>;

const round = (value: number): number => Math.round(value * 100) / 100;

function tag(name: string, attributes: Attributes, content = ''): string {
  const list = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${typeof value === 'number' ? round(value) : value}"`,
  );
  return `<${name}${list.join('')}>${content}</${name}>`;
}

/** XML allows no control characters, even escaped. */
const text = (words: string, x: number, y: number, anchor: string, more: Attributes = {}): string =>
  tag('text', { x, y, 'text-anchor': anchor, ...more }, escapeHtml(words.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, ' ')));

const shorten = (words: string): string => (words.length > MAX_LABEL ? `${words.slice(0, MAX_LABEL - 1)}…` : words);
const widest = (texts: string[]): number => Math.max(0, ...texts.map((words) => textWidth(shorten(words))));
const rule = (x1: number, y1: number, x2: number, y2: number, stroke = RULE): string =>
  tag('line', { x1, y1, x2, y2, stroke });
const turned = (degrees: number, x: number, y: number): Attributes => ({
  transform: `rotate(${-degrees} ${round(x)} ${round(y)})`,
});
const BOLD = { 'font-weight': 'bold' };

/** Pixels from the top left corner of the axes. What lies far outside is brought near enough for a rasteriser. */
function placesOf({ x, y, width, height }: Figure): [(value: number) => number, (value: number) => number] {
  const near = (pixels: number): number => Math.min(Math.max(pixels, -1e6), 1e6);
  return [(value) => near(x.scale.position(value) * width), (value) => near((1 - y.scale.position(value)) * height)];
}

function dotColors({ values }: Points, colors: Colors): string[] {
  const { scale, map } = colors;
  const pixels = colorize(
    values!.map((value) => (isDrawable(value, scale.isLog) ? scale.position(value) : NaN)),
    map,
  );
  return values!.map((_, i) =>
    pixels[4 * i + 3] === 0 ? NO_VALUE : `rgb(${pixels.subarray(4 * i, 4 * i + 3).join()})`,
  );
}

function drawMarks(figure: Figure): string {
  const { marks, width, height, colors } = figure;
  if (marks.kind === 'grid') {
    const { pixels, columns, rows, isSmooth } = marks.grid;
    const rendering = isSmooth ? 'optimizeQuality' : 'optimizeSpeed';
    const href = pngUrl(pixels(), columns, rows);
    return tag('image', { width, height, preserveAspectRatio: 'none', 'image-rendering': rendering, href });
  }
  const [px, py] = placesOf(figure);
  const count = marks.series.length;
  const drawSeries = (points: Points, index: number): string => {
    const { x, y } = points;
    const fill = seriesColor(index);
    const each = (draw: (i: number) => string): string =>
      y.map((value, i) => (Number.isNaN(value) ? '' : draw(i))).join('');
    const dot = (i: number, area: number, more: Attributes = {}): string =>
      tag('circle', { cx: px(x[i]), cy: py(y[i]), r: Math.sqrt(area) / 2, ...more });
    const box = (left: number, right: number, top: number, base: number): string =>
      `M${round(px(left))} ${round(py(base))}V${round(py(top))}H${round(px(right))}V${round(py(base))}Z`;
    switch (marks.kind) {
      case 'line': {
        // A step of no length gives a lone point its round cap.
        const isFirst = (i: number): boolean => i === 0 || Number.isNaN(y[i - 1]);
        const d = each(
          (i) => `${isFirst(i) ? 'M' : 'L'}${round(px(x[i]))} ${round(py(y[i]))}${isFirst(i) ? 'h0' : ''}`,
        );
        const style = {
          fill: 'none',
          stroke: fill,
          'stroke-width': 1.5,
          'stroke-linecap': 'round',
          'stroke-linejoin': 'bevel',
        };
        return (
          tag('path', { d, ...style }) +
          (marks.hasDots
            ? tag(
                'g',
                { fill },
                each((i) => dot(i, 30)),
              )
            : '')
        );
      }
      case 'scatter': {
        const fills = colors && dotColors(points, colors);
        return tag(
          'g',
          { fill, 'fill-opacity': 0.8 },
          each((i) => dot(i, marks.size, fills && { fill: fills[i] })),
        );
      }
      case 'hist':
        return tag('path', {
          d: each((i) => box(x[i], x[i + 1], y[i], marks.base)),
          fill,
          'fill-opacity': count > 1 ? 0.6 : 1,
        });
      case 'bar': {
        const edge = (i: number, side: number): number => x[i] + 0.1 + (0.8 * (index + side)) / count;
        return tag('path', { d: each((i) => box(edge(i, 0), edge(i, 1), y[i], marks.base)), fill });
      }
    }
  };
  return marks.series.map(drawSeries).join('');
}

function drawAxes(figure: Figure): string {
  const { x, y, width, height, marks } = figure;
  const [px, py] = placesOf(figure);
  const grid = '#e2e2e2';
  const below = height + TICK + 12;
  const xTicks = x.ticks.map(({ value, text: words }) => {
    const at = Math.round(px(value)) + 0.5;
    const label = x.isSlanted
      ? text(shorten(words), at + 3, below - 2, 'end', turned(SLANT, at + 3, below - 2))
      : text(words, at, below, 'middle');
    return (
      (marks.kind === 'bar' ? '' : rule(at, 0, at, height, marks.kind === 'grid' ? 'none' : grid)) +
      rule(at, height, at, height + TICK) +
      label
    );
  });
  const yTicks = y.ticks.map(({ value, text: words }) => {
    const at = Math.round(py(value)) + 0.5;
    return (
      (marks.kind === 'grid' ? '' : rule(0, at, width, at, grid)) +
      rule(-TICK, at, 0, at) +
      text(words, -TICK - 3, at + 4, 'end')
    );
  });
  const frame = rule(-0.5, 0, -0.5, height + 1) + rule(0, height + 0.5, width, height + 0.5);
  return [...xTicks, ...yTicks, frame].join('');
}

/** A legend or a colour bar, and its width. */
type Key = [svg: string, width: number];

function drawLegend(series: Points[], height: number): Key {
  const room = Math.max(2, Math.floor(height / LINE_HEIGHT));
  const names = series.slice(0, series.length > room ? room - 1 : room).map(({ name }) => shorten(name));
  const swatches = names.map((_, i) => tag('circle', { cx: 5, cy: i * LINE_HEIGHT + 6, r: 5, fill: seriesColor(i) }));
  if (names.length < series.length) names.push(`${series.length - names.length} more`);
  const labels = names.map((name, i) => text(name, SWATCH, i * LINE_HEIGHT + 10, 'start'));
  return [[...swatches, ...labels].join(''), SWATCH + widest(names)];
}

function drawColorBar({ scale, map, bar }: Colors, height: number): Key {
  const title = shorten(bar || '');
  const top = title ? LINE_HEIGHT : 0;
  const stops = stopsOf(map).map((color, i, all) => tag('stop', { offset: i / (all.length - 1), 'stop-color': color }));
  const ticks = scale.ticks(height / 45);
  const parts = [
    tag('linearGradient', { id: 'colors', x1: 0, y1: 1, x2: 0, y2: 0 }, stops.join('')),
    tag('rect', { y: top, width: SWATCH, height: Math.max(1, height - top), fill: 'url(#colors)' }),
    text(title, 0, 9, 'start', BOLD),
    ...ticks.map((tick) =>
      text(tick.text, SWATCH + 4, height - scale.position(tick.value) * (height - top) + 4, 'start'),
    ),
  ];
  return [parts.join(''), Math.max(SWATCH + 4 + widest(ticks.map((tick) => tick.text)), textWidth(title, 12))];
}

function drawKey({ marks, colors, hasLegend, height }: Figure): Key {
  if (colors && colors.bar !== false) return drawColorBar(colors, height);
  return hasLegend && marks.kind !== 'grid' ? drawLegend(marks.series, height) : ['', 0];
}

export function svgOf(figure: Figure): string {
  const { title, note, width, height, x, y } = figure;
  const [key, keyWidth] = drawKey(figure);
  const xTexts = widest(x.ticks.map((tick) => tick.text));
  const slant = (SLANT * Math.PI) / 180;
  const xDepth = TICK + LINE_HEIGHT + (x.isSlanted ? xTexts * Math.sin(slant) : 0);
  const yDepth = TICK + 3 + widest(y.ticks.map((tick) => tick.text));
  const overhang = Math.min(
    600,
    (Math.max(textWidth(title ?? '', 14), textWidth(note ?? '', 10), textWidth(x.label ?? '', 12)) - width) / 2,
  );
  const slantedOverhang = x.isSlanted ? xTexts * Math.cos(slant) - width / x.ticks.length / 2 : 0;
  const left = Math.ceil(PAD + Math.max(yDepth + (y.label ? LINE_HEIGHT : 0), overhang, slantedOverhang));
  const right = Math.ceil(
    PAD + Math.max(keyWidth && keyWidth + KEY_GAP, overhang, x.isSlanted ? 0 : Math.min(xTexts / 2, 30)),
  );
  const top = PAD + 4 + (title ? LINE_HEIGHT + 2 : 0) + (note ? LINE_HEIGHT - 2 : 0);
  const bottom = Math.ceil(PAD + xDepth + (x.label ? LINE_HEIGHT : 0));
  const parts = [
    drawAxes(figure),
    tag('clipPath', { id: 'axes' }, tag('rect', { width, height })),
    tag('g', { 'clip-path': 'url(#axes)' }, tag('rect', { width, height, fill: 'none' }) + drawMarks(figure)),
    title && text(title, width / 2, PAD + 12 - top, 'middle', { ...BOLD, 'font-size': 13 }),
    note && text(note, width / 2, -7, 'middle', { fill: '#666', 'font-size': 10 }),
    x.label && text(x.label, width / 2, height + xDepth + 12, 'middle', BOLD),
    y.label && text(y.label, -yDepth - 7, height / 2, 'middle', { ...BOLD, ...turned(90, -yDepth - 7, height / 2) }),
    tag('g', { transform: `translate(${width + KEY_GAP} 0)` }, key),
  ];
  const size = { width: left + width + right, height: top + height + bottom };
  const style = { 'font-family': 'sans-serif', 'font-size': 11, fill: '#222' };
  const body = tag('g', { transform: `translate(${left} ${top})`, ...style }, parts.filter(Boolean).join(''));
  return tag('svg', { xmlns: 'http://www.w3.org/2000/svg', ...size }, tag('rect', { ...size, fill: '#fff' }) + body);
}
