/** An array's rich view: its facts, its corners, and a small picture. It reads a few thousand elements at most. */
import { describeDevice } from '../cp/backend/backend.js';
import { ELLIPSIS } from '../cp/core/array/index-syntax.js';
import { basicView } from '../cp/core/indexing/indexing.js';
import { type NDArray, viewOf } from '../cp/core/array/ndarray.js';
import { readValues } from '../cp/core/array/read.js';
import { formatShape } from '../cp/ir/shape.js';
import { formatElements } from '../cp/routines/printing/elements.js';
import { reprOf, shownValues, strOf } from '../cp/routines/printing/layout.js';
import { printOptions } from '../cp/routines/printing/options.js';
import type { Bundle } from './bundle.js';
import { channelsOf, colorize, pngUrl, seriesColor } from './colors.js';
import { NO_MATHEMATICS, escapeHtml } from './html.js';
import { countOf, extentOf, formatCount, formatNumber } from './numbers.js';

const SAMPLE_SIZE = 4096;
/** Fewer of the values that print long, so that the table fits a notebook's width. */
const EDGE_ITEMS = { b: 4, i: 4, u: 4, f: 3, c: 2 };
const PICTURE = { width: 144, height: 48, side: 112, bins: 24 };

// Only inline styles that JupyterLab's sanitiser keeps, and no colours, so that every theme's own apply.
const MUTED = 'opacity:0.7';
const CELL = 'padding:2px 8px;white-space:pre;font-family:monospace;text-align:right';

function formatBytes(bytes: number): string {
  const power = Math.max(0, Math.floor(Math.log2(bytes) / 10));
  return `${formatNumber(bytes / 1024 ** power)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'][power]}`;
}

function factsOf(a: NDArray): string {
  const size = `${countOf(a.size, 'element')}, ${formatBytes(a.nbytes)}`;
  return [`shape ${formatShape(a.shape)}`, a.dtype, `on ${describeDevice(a.backend)}`, size].join(' · ');
}

/** The corners of the last two axes, at the start of the others. */
function tableOf(a: NDArray): string {
  const leading = new Array<number>(Math.max(0, a.ndim - 2)).fill(0);
  const part = basicView(a, [...leading, ELLIPSIS]);
  const edgeitems = EDGE_ITEMS[a.dtype.kind] + (a.ndim === 1 ? 1 : 0);
  const [values] = shownValues(part, { ...printOptions.value, threshold: 0, edgeitems });
  const words = formatElements(values, a.dtype, printOptions.value).values();
  const labelsOf = (length: number): string[] =>
    Array.from({ length: Math.min(length, 2 * edgeitems + 1) }, (_, i) => {
      if (length <= 2 * edgeitems || i < edgeitems) return String(i);
      return i === edgeitems ? '…' : String(length - 1 - (2 * edgeitems - i));
    });
  const columns = labelsOf(part.shape.at(-1)!);
  const heading = (text: string): string => `<th style="${CELL};font-weight:normal;${MUTED}">${text}</th>`;
  const side = (text: string): string => (a.ndim > 1 ? heading(text) : '');
  const rows = (a.ndim > 1 ? labelsOf(part.shape[0]) : ['']).map((row) => {
    const cells = columns.map((column) => (row === '…' || column === '…' ? '…' : escapeHtml(words.next().value!)));
    return `<tr>${side(row)}${cells.map((cell) => `<td style="${CELL}">${cell}</td>`).join('')}</tr>`;
  });
  const corner = side(leading.length > 0 ? `[${leading.join(', ')}, :, :]` : '');
  const head = `<thead><tr>${corner}${columns.map(heading).join('')}</tr></thead>`;
  return `<table style="margin:0 20px 4px 0">${head}<tbody>${rows.join('')}</tbody></table>`;
}

/** Evenly spaced elements. Steps are odd, so that they do not fall in with patterns of even period. */
function sampleOf(a: NDArray): NDArray {
  const counts = [...a.shape];
  const shortestFirst = [...counts.keys()].sort((i, j) => counts[i] - counts[j]);
  const strides = [...a.strides];
  let room = SAMPLE_SIZE;
  for (const [done, axis] of a.size > SAMPLE_SIZE ? shortestFirst.entries() : []) {
    const share = Math.max(1, Math.floor(room ** (1 / (a.ndim - done))));
    const least = Math.ceil(counts[axis] / share);
    const step = least + 1 - (least % 2);
    counts[axis] = Math.ceil(counts[axis] / step);
    if (counts[axis] > 1) strides[axis] *= step;
    room /= counts[axis];
  }
  return viewOf(a, counts, strides);
}

function image(url: string, alt: string, width: number, height: number): string {
  return `<img src="${url}" alt="${alt}" width="${width}" height="${height}" style="display:block;margin:4px 0">`;
}

function histogram(positions: number[]): string {
  const { width, height, bins } = PICTURE;
  const counts = new Array<number>(bins).fill(0);
  for (const at of positions) if (Number.isFinite(at)) counts[Math.min(Math.floor(at * bins), bins - 1)]++;
  const tallest = Math.max(...counts);
  const color = [...channelsOf(seriesColor(0)), 255];
  const pixels = new Uint8ClampedArray(4 * width * height);
  const pitch = width / bins;
  for (let x = 0; x < width; x++) {
    const count = (x + 1) % pitch === 0 ? 0 : counts[Math.floor(x / pitch)];
    const top = height - 1 - Math.ceil((count / tallest) * (height - 1));
    for (let y = top; y < height; y++) pixels.set(color, 4 * (y * width + x));
  }
  return image(pngUrl(pixels, width, height), 'histogram', width, height);
}

/** Drawn at its final size, since browsers blur what they enlarge. */
function heatMap(positions: number[], [rows, columns]: readonly number[], aspect: number): string {
  const { side } = PICTURE;
  const [width, height] = [aspect, 1 / aspect].map((share) => Math.round(side * Math.min(Math.max(share, 0.25), 1)));
  const spread = new Float64Array(width * height).map((_, i) => {
    const row = Math.floor((Math.floor(i / width) * rows) / height);
    return positions[row * columns + Math.floor(((i % width) * columns) / width)];
  });
  return image(pngUrl(colorize(spread, 'viridis'), width, height), 'heat map', width, height);
}

function pictureOf(a: NDArray): string {
  const sample = sampleOf(a);
  const values = readValues(sample).map((z) => (typeof z === 'object' ? Math.hypot(z.real, z.imag) : Number(z)));
  const [low, high] = extentOf(values);
  // Halves keep the widest range from overflowing.
  const positions = values.map((value) => (value / 2 - low / 2) / (high / 2 - low / 2 || 1));
  const others = values.filter((value) => !Number.isFinite(value)).length;
  const captions = [
    low <= high && `${a.dtype.kind === 'c' ? 'magnitude ' : ''}${formatNumber(low, 6)} to ${formatNumber(high, 6)}`,
    others > 0 && `${formatCount(others)} not finite`,
    sample.size < a.size && `in a sample of ${formatCount(sample.size)}`,
  ].filter(Boolean);
  const isMatrix = a.ndim === 2 && Math.min(...a.shape) > 1;
  const draw = (): string =>
    isMatrix ? heatMap(positions, sample.shape, a.shape[1] / a.shape[0]) : histogram(positions);
  return `<div>${low <= high ? draw() : ''}<div style="font-size:11px;line-height:1.3;${MUTED}">${captions.join('<br>')}</div></div>`;
}

function htmlOf(a: NDArray): string {
  const facts = `<span style="font-size:12px"><b>${a.constructor.name}</b> <span style="${MUTED}">${factsOf(a)}</span></span>`;
  if (a.ndim === 0) return `<span style="font-family:monospace;margin-right:16px">${strOf(a)}</span> ${facts}`;
  if (a.size === 0) return facts;
  return `${facts}<div style="display:flex;flex-wrap:wrap;align-items:flex-start">${tableOf(a)}${pictureOf(a)}</div>`;
}

export function arrayBundle(a: NDArray): Bundle {
  return { 'text/plain': reprOf(a), 'text/html': `<div ${NO_MATHEMATICS}>${htmlOf(a)}</div>` };
}
