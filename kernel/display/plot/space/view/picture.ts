/** Lays a scene out, and draws it for a camera: lines behind, pixels over them, and labels in front. */
import { FONT_SIZES, type Label, type Line, axesOf, sizeOf } from './axes.js';
import { type Area, type Camera, projectionOf } from './camera.js';
import { Raster } from './raster.js';
import { NO_SHADE, type Ruler, type Scene, type Vertices, verticesOf } from './scene.js';

/** The raster's pixels along one of the picture's. Shrinking it smooths its edges. */
const DENSITY = 2;
const LINE_HEIGHT = 1.4;
/** Room for an axis's name and tick marks, beside the text of its ticks. */
const RULER = 26;
const BAR = 12;

const widest = ({ ticks }: Ruler): number =>
  Math.ceil(Math.max(0, ...ticks.map(({ text }) => sizeOf({ role: 'tick', text })[0])));

export class Picture {
  readonly width: number;
  readonly height: number;
  readonly raster: Raster;
  /** Where the box fits at zoom 1. */
  readonly box: Area;
  /** What the data may cover: all but the headings and the colour bar. */
  private readonly stage: Area;
  private readonly vertices: Vertices;
  private readonly captions: Label[] = [];
  private readonly bar?: Area;

  constructor(private readonly scene: Scene) {
    const { title, notes, axes, bar, width, height } = scene;
    const headings = [
      ...(title ? [{ role: 'title', text: title } as const] : []),
      ...notes.map((text) => ({ role: 'note', text }) as const),
    ];
    const margin = RULER + Math.max(...axes.map(widest));
    const stageWidth = width + 2 * margin;
    let top = 0;
    for (const heading of headings) {
      const step = Math.ceil(LINE_HEIGHT * FONT_SIZES[heading.role]);
      this.captions.push({ ...heading, x: stageWidth / 2, y: top + step / 2 });
      top += step;
    }
    this.box = { left: margin, top: top + 10, width, height };
    this.stage = { left: 0, top, width: stageWidth, height: height + 20 + RULER };
    this.width = stageWidth + (bar ? BAR + widest(bar) + RULER : 0);
    this.height = top + this.stage.height;
    if (bar) this.bar = this.layOutBar(bar);
    this.vertices = verticesOf(scene);
    this.raster = new Raster(DENSITY * this.width, DENSITY * this.height);
  }

  private layOutBar({ label, ticks }: Ruler): Area {
    const { top, height } = this.box;
    const left = this.stage.width;
    for (const { at, text } of ticks)
      this.captions.push({ role: 'tick', text, x: left + BAR + 4, y: top + (1 - at) * height, isFlushLeft: true });
    const x = this.width - FONT_SIZES.name;
    if (label) this.captions.push({ role: 'name', text: label, x, y: top + height / 2, isTurned: true });
    return { left, top, width: BAR, height };
  }

  private paintBar({ left, top, width, height }: Area, palette: Uint8Array): void {
    for (let row = 0; row < height; row++) {
      const shade = Math.round((1 - row / (height - 1)) * (NO_SHADE - 1));
      for (let column = 0; column < width; column++)
        this.raster.paint((top + row) * this.raster.width + left + column, palette, 3 * shade);
    }
  }

  /** Fills the raster, and returns what goes behind it and in front of it. */
  draw(camera: Camera): { lines: Line[]; labels: Label[] } {
    const { raster, vertices, stage, bar } = this;
    const { sides, marks, axes } = this.scene;
    const projection = projectionOf(sides, camera, this.box);
    // The raster counts from the centre of its first pixel.
    const fine = projection.map(([x, y, z, at]) => [x, y, z, at - 0.5 / DENSITY].map((each) => DENSITY * each));
    raster.clear();
    if ('columns' in marks) raster.drawSurface(vertices, fine, marks.columns, inRaster(stage));
    else raster.drawDots(vertices, fine, DENSITY * marks.diameter, inRaster(stage));
    if (bar) this.paintBar(inRaster(bar), vertices.palette!);
    const { lines, labels } = axesOf(axes, projection);
    const isOnStage = ({ x, y }: Label): boolean =>
      x >= 0 && x <= stage.width && y >= stage.top && y <= stage.top + stage.height;
    return {
      lines: lines.flatMap((line) => clipped(line, stage)),
      labels: [...this.captions, ...labels.filter(isOnStage)],
    };
  }
}

const inRaster = ({ left, top, width, height }: Area): Area => ({
  left: DENSITY * left,
  top: DENSITY * top,
  width: DENSITY * width,
  height: DENSITY * height,
});

/** The part of a line that is within the area, if any. */
function clipped({ role, x1, y1, x2, y2 }: Line, { left, top, width, height }: Area): Line[] {
  const [dx, dy] = [x2 - x1, y2 - y1];
  const [across, down] = [
    [(left - x1) / dx, (left + width - x1) / dx],
    [(top - y1) / dy, (top + height - y1) / dy],
  ];
  const from = Math.max(0, Math.min(...across), Math.min(...down));
  const to = Math.min(1, Math.max(...across), Math.max(...down));
  return from < to ? [{ role, x1: x1 + from * dx, y1: y1 + from * dy, x2: x1 + to * dx, y2: y1 + to * dy }] : [];
}
