/** The painter's thread. resvg turns SVG into PNG, and Vega, loaded at its first use, turns Vega-Lite into SVG. */
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { workerData } from 'node:worker_threads';
import { messageOf } from '../../cp/ir/errors.js';
import type { Answer, Job, PainterSetup } from './painter.js';

const require = createRequire(import.meta.url);
const readPackageFile = (path: string): Buffer => readFileSync(require.resolve(path));

/** The font is the package's own, so that a server with none draws the same picture. */
async function loadRasteriser(): Promise<(svg: string) => Uint8Array> {
  const { Resvg, initWasm } = require('@resvg/resvg-wasm') as typeof import('@resvg/resvg-wasm');
  await initWasm(readPackageFile('@resvg/resvg-wasm/index_bg.wasm'));
  const fontBuffers = ['DejaVuSans', 'DejaVuSans-Bold'].map((name) =>
    readPackageFile(`dejavu-fonts-ttf/ttf/${name}.ttf`),
  );
  const font = { fontBuffers, defaultFontFamily: 'DejaVu Sans', sansSerifFamily: 'DejaVu Sans' };
  return (svg) => {
    const drawing = new Resvg(svg, { font, background: '#fff' });
    const image = drawing.render();
    const png = image.asPng();
    image.free();
    drawing.free();
    return png;
  };
}

/** Data comes from the specification or from files. The kernel fetches nothing from the network. */
async function drawSpec(json: string, folder: string, missing: string[]): Promise<string> {
  const vega = require('vega') as typeof import('vega');
  const { compile } = require('vega-lite') as typeof import('vega-lite');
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
    const svg = await view.toSVG();
    if (errors.length > 0) throw errors[0];
    for (const [, url] of svg.matchAll(/<image[^>]* xlink:href="(?!data:)([^"]+)"/g)) missing.push(url);
    return svg;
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
    svg = 'svg' in job ? job.svg : await drawSpec(job.spec, job.folder, missing);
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
