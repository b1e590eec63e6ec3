/** A plot: what it shows, where it is shown, and how that is replaced. */
import { randomUUID } from 'node:crypto';
import { extname } from 'node:path';
import { isKeywords, refuseKeyword, toFinite } from '../../cp/core/array/arguments.js';
import { ValueError, describeValue } from '../../cp/ir/errors.js';
import { saveFile } from '../../system/files.js';
import { type Bundle, DISPLAY, IDENTIFY } from '../bundle.js';
import { currentOutput, currentPane, display, displayOn } from '../output.js';
import { Pacer } from '../pacer.js';
import type { Place } from '../panes.js';
import type { Figure } from './figure.js';
import { paint } from './painter.js';
import type { Spec } from './vega-lite.js';

const VEGA_LITE = 'application/vnd.vegalite.v5+json';

/** A plot's content at one time. It holds no array, and is written out only if it is shown. */
export interface Drawing {
  title: string | undefined;
  spec(): Spec;
  /** Its layers, if it has an x and a y axis that other plots can share. */
  figure?: Figure;
  /** What JupyterLab shows in place of the Vega-Lite, which is then only for the static image. */
  live?: Bundle;
  /** The same kind of drawing and the same options, for these arguments. */
  redraw(args: unknown[]): Drawing;
}

const describe = ({ title }: Drawing): string => `<chart${title ? `: ${title}` : ''}>`;

/** The least time between the static images of an animation, each of which costs as much as many frames. */
const IMAGE_MILLISECONDS = 1000;

/** PNG is the one image that JupyterLab shows in an untrusted notebook. */
function imageOf(spec: Spec): Bundle {
  const { png, missing } = paint(spec);
  if (missing.length === 0) return { 'image/png': Buffer.from(png).toString('base64') };
  console.warn(
    `plot.spec: the kernel cannot read ${missing[0]}, so the chart has no static image until JupyterLab draws it.`,
  );
  return {};
}

/** No HTML, which JupyterLab would prefer to the chart. */
const chartOf = (drawing: Drawing): Bundle => ({
  ...(drawing.live ?? { [VEGA_LITE]: drawing.spec() }),
  'text/plain': describe(drawing),
});

export interface SaveOptions {
  /** Multiplies the image's width and height. 3 gives about 300 dots to the inch. */
  scale?: number;
}

function scaleOf(options: SaveOptions, format: string): number {
  if (!isKeywords(options as unknown))
    throw new TypeError(`save: the options must be an object such as { scale: 2 }, not ${describeValue(options)}`);
  const { scale: given, ...others } = options;
  if ('dpi' in others) throw new TypeError('save: in place of dpi, give scale, where 3 is about 300 dots to the inch');
  for (const key in others) refuseKeyword(key, ['scale']);
  if (given === undefined) return 1;
  if (format === 'json') throw new TypeError('save: scale is for .png and .svg; Vega-Lite has width and height');
  const scale = toFinite(given, 'save: scale');
  if (scale >= 0.1 && scale <= 10) return scale;
  throw new ValueError(`save: scale must be from 0.1 to 10, not ${scale}`);
}

/** Shows as a cell's result, or through `show` or `display`. */
export class Plot<Arguments extends unknown[] = unknown[]> {
  #drawing: Drawing;
  readonly #id = randomUUID();
  /** The displays that show this plot. */
  #places: (Place & { id: string })[] = [];
  readonly #frames = new Pacer();
  readonly #images = new Pacer(IMAGE_MILLISECONDS);
  /** The latest static image. */
  #image: Bundle = {};

  /** @internal */
  constructor(drawing: Drawing) {
    this.#drawing = drawing;
  }

  /** @internal */
  get drawing(): Drawing {
    return this.#drawing;
  }

  /** The plot as Vega-Lite 5, which `plot.spec` takes back after a change. */
  get spec(): Record<string, unknown> {
    return this.#drawing.spec();
  }

  /**
   * Shows the plot from anywhere in a cell.
   * @example plot.line([1, 4, 9]).show();
   */
  show(): void {
    display(this);
  }

  /**
   * Replaces the plot wherever it is shown, and shows it if it is not. It takes what the function that made the plot
   * takes, and keeps the options that are not given again or as null; or it takes another plot.
   * @example const p = plot.line([0, 0], { ylim: [0, 9] }); for (let t = 0; t < 9; t++) p.update([0, t]);
   */
  update(...args: Arguments | [Plot<never>]): void {
    const [first] = args;
    const drawing = args.length === 1 && first instanceof Plot ? first.#drawing : this.#drawing.redraw(args);
    this.#drawing = drawing;
    const output = currentOutput();
    if (output.isTerminal) return;
    const here = currentPane();
    this.#places = this.#places.filter((place) => !place.isCleared());
    const ids = new Set(this.#places.map(({ id }) => id));
    if (!this.#places.some(({ pane }) => pane.isOnPage || pane === here)) {
      this.show();
      // A display may wait behind an asynchronous one, and the next update must not add another.
      this.#addPlace(this.#id, here.place());
    }
    const offerFrame = (): void =>
      this.#frames.offer(() => {
        if (ids.size === 0) return 0;
        const bundle = { ...chartOf(drawing), ...this.#image };
        for (const id of ids) displayOn(output, bundle, { id, update: true });
        return ids.size * JSON.stringify(bundle).length;
      });
    // A frame goes out with an older image if a new one is not due, and the last goes out again with its own.
    let isOffered = false;
    this.#images.offer(() => {
      if (ids.size > 0) this.#image = imageOf(drawing.spec());
      isOffered = true;
      offerFrame();
      return 0;
    });
    if (!isOffered) offerFrame();
  }

  /** @internal */
  get isShownHere(): boolean {
    const here = currentPane();
    return this.#places.some((place) => place.pane === here && !place.isCleared());
  }

  #addPlace(id: string, place: Place): void {
    const others = this.#places.filter((old) => !old.isCleared() && (old.id !== id || old.pane !== place.pane));
    this.#places = [...others, { id, ...place }];
  }

  /**
   * Writes the static image to a `.png` or `.svg` file, or the Vega-Lite to a `.json` one.
   * @example plot.line([1, 4, 9]).save('squares.png', { scale: 2 })
   */
  save(path: string, options: SaveOptions = {}): void {
    const format = extname(path).slice(1).toLowerCase();
    if (format !== 'png' && format !== 'svg' && format !== 'json')
      throw new ValueError(`save: '${path}' must end in .png, .svg or .json`);
    const scale = scaleOf(options, format);
    if (format === 'json') return saveFile(path, JSON.stringify(this.spec));
    const painting = paint(this.spec, scale);
    if (painting.missing.length > 0)
      throw new ValueError(`save: ${painting.missing[0]} cannot be read; put the data in the specification`);
    saveFile(path, painting[format]);
  }

  [DISPLAY](): Bundle {
    const place = currentPane().place();
    const identify = (id: string = this.#id): string => (this.#addPlace(id, place), id);
    this.#image = imageOf(this.spec);
    return { ...chartOf(this.#drawing), ...this.#image, [IDENTIFY]: identify };
  }

  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return describe(this.#drawing);
  }
}
