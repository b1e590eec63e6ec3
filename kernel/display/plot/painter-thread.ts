/** The painter's thread. Vega turns Vega-Lite into SVG, and resvg turns that into PNG. */
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { workerData } from 'node:worker_threads';
import { messageOf } from '../../cp/ir/errors.js';
import type { Answer, Job, PainterSetup } from './painter.js';

const require = createRequire(import.meta.url);
const readPackageFile = (path: string): Buffer => readFileSync(require.resolve(path));
const vega = require('vega') as typeof import('vega');
const { compile } = require('vega-lite') as typeof import('vega-lite');

const MAX_PIXELS = 1e8;

/** About a letter's width in the font, as a share of its size. */
const widthOf = (letter: string): number =>
  /[ .,:;'|!()fijlrt-]/.test(letter) ? 0.37 : /[\da-ln-vx-z]/.test(letter) ? 0.63 : 0.9;

// With no canvas to measure text, Vega takes each letter for a wide one, and drops labels that would fit.
Object.assign(Reflect.get(vega, 'textMetrics') as object, {
  width({ fontSize = 11, fontWeight }: { fontSize?: number; fontWeight?: unknown }, text: unknown) {
    const letters = [...String(text ?? '')].reduce((total, letter) => total + widthOf(letter), 0);
    return letters * fontSize * (fontWeight === 'bold' ? 1.13 : 1);
  },
});

/** The font is the package's own, so that a server with none draws the same picture. */
async function loadRasteriser(): Promise<(svg: string) => Uint8Array> {
  const { Resvg, initWasm } = require('@resvg/resvg-wasm') as typeof import('@resvg/resvg-wasm');
  await initWasm(readPackageFile('@resvg/resvg-wasm/index_bg.wasm'));
  const fontBuffers = ['DejaVuSans', 'DejaVuSans-Bold'].map((name) =>
    readPackageFile(`dejavu-fonts-ttf/ttf/${name}.ttf`),
  );
  const font = { fontBuffers, defaultFontFamily: 'DejaVu Sans', sansSerifFamily: 'DejaVu Sans' };
  return (svg) => {
    // resvg knows only SVG's own word for sharp pixels, which Vega writes before that of CSS.
    const sharp = svg.replace(/(<image[^>]*) image-rendering: pixelated;/g, '$1');
    const drawing = new Resvg(sharp, { font, background: '#fff' });
    const { width, height } = drawing;
    if (width * height > MAX_PIXELS)
      throw new Error(`${width} by ${height} pixels are too many; lower the scale, the width or the height`);
    const image = drawing.render();
    const png = image.asPng();
    image.free();
    drawing.free();
    return png;
  };
}

/** Data comes from the specification or from files. The kernel fetches nothing from the network. */
async function drawSpec({ spec: json, folder, scale }: Job, missing: string[]): Promise<string> {
  const errors: unknown[] = [];
  const logger = vega.logger(vega.Error);
  logger.error = (error: unknown) => (errors.push(error), logger);
  const loader = vega.loader();
  loader.load = async (url) => {
    try {
      return readFileSync(resolve(folder, url), 'utf8');
    } catch (error) {
      missing.push(url);
      throw error;
    }
  };
  const { spec } = compile(JSON.parse(json) as Parameters<typeof compile>[0], { logger });
  const view = new vega.View(vega.parse(spec), { renderer: 'none', loader, logger });
  try {
    const svg = await view.toSVG(scale);
    if (errors.length > 0) throw errors[0];
    for (const [, url] of svg.matchAll(/<image[^>]* xlink:href="(?!data:)([^"]+)"/g)) missing.push(url);
    // XML allows no control characters, even escaped.
    return svg.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, ' ');
  } finally {
    view.finalize();
  }
}

const rasteriser = loadRasteriser();
// A failure to load is reported as the answer to a job.
rasteriser.catch(() => undefined);

async function answerTo(job: Job): Promise<Answer> {
  const missing: string[] = [];
  let svg: string;
  try {
    svg = await drawSpec(job, missing);
  } catch (error) {
    return { refusal: messageOf(error).slice(0, 400) };
  }
  return { svg, png: (await rasteriser)(svg), missing };
}

const { port, answered } = workerData as PainterSetup;
port.on('message', async (job: Job) => {
  port.postMessage(await answerTo(job).catch((error: unknown): Answer => ({ failure: messageOf(error) })));
  Atomics.store(answered, 0, 1);
  Atomics.notify(answered, 0);
});
