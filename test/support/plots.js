// Plots as the real Vega draws them, and the pixels of their images.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { decode } from 'fast-png';

const require = createRequire(import.meta.url);
const [vega, vegaLite] = [require('vega'), require('vega-lite')];

/** Vega's SVG, which must come with no warning, and the items of its marks by their type, placed on the page. */
export async function sceneOf(spec) {
  const complaints = [];
  const logger = vega.logger(vega.Warn);
  logger.warn = logger.error = (...words) => complaints.push(words.join(' '));
  const view = new vega.View(vega.parse(vegaLite.compile(spec, { logger }).spec), { renderer: 'none', logger });
  const svg = await view.toSVG();
  assert.deepEqual(complaints, []);
  // An embedded image's base64 can spell anything.
  assert.doesNotMatch(svg.replace(/base64,[\w+/=]+/g, ''), /NaN|undefined/);
  const items = [];
  const collect = ({ marktype, role, items: own }, left, top) => {
    for (const item of own) {
      const [pageX, pageY] = [left + (item.x ?? 0), top + (item.y ?? 0)];
      items.push({ ...item, kind: role === 'mark' ? marktype : role, pageX, pageY });
      for (const mark of item.items ?? []) collect(mark, pageX, pageY);
    }
  };
  collect(view.scenegraph().root, ...view.origin().map((at) => at + view.padding().left));
  return { svg, all: (kind) => items.filter((item) => item.kind === kind) };
}

export const drawnByVega = async (spec) => (await sceneOf(spec)).svg;

/** A PNG's pixels as `r,g,b,a`, row by row. */
export function pixelsOf(base64) {
  const { data } = decode(Buffer.from(base64.replace(/^data:.*,/, ''), 'base64'));
  return Array.from({ length: data.length / 4 }, (_, i) => data.subarray(4 * i, 4 * i + 4).join());
}
