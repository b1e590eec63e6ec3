/** The three far walls of the box with their grid, and the ticks and labels along its outline. */
import { type Projection, project } from './camera.js';
import type { Ruler } from './scene.js';

export interface Line {
  role: 'grid' | 'edge';
  x1: number;
  y1: number;
  x2: number;
  y2: number;
}

/** `y` is the middle of the text, and so is `x` unless it `isFlushLeft`. */
export interface Label {
  role: keyof typeof FONT_SIZES;
  text: string;
  x: number;
  y: number;
  isFlushLeft?: boolean;
  /** Reads from the bottom up. */
  isTurned?: boolean;
}

export const FONT_SIZES = { title: 13, name: 11, note: 10, tick: 10 };

const TICK = 4;
const GAP = 4;
/** An axis that is seen nearly end on, and is shorter than this many pixels, has no labels. */
const SHORTEST = 10;

/** The width and the height, by estimate: the kernel has no font to measure. */
export function sizeOf({ role, text, isTurned }: Pick<Label, 'role' | 'text' | 'isTurned'>): number[] {
  const size = [0.62 * FONT_SIZES[role] * text.length, FONT_SIZES[role]];
  return isTurned ? size.reverse() : size;
}

function overlap(a: Label, b: Label): boolean {
  const [[aw, ah], [bw, bh]] = [sizeOf(a), sizeOf(b)];
  return Math.abs(a.x - b.x) < (aw + bw) / 2 + GAP && Math.abs(a.y - b.y) < (ah + bh) / 2 + 1;
}

/** Every label, or every second or third, as far as there is room. */
function spaced(labels: Label[]): Label[] {
  for (let step = 1; ; step++) {
    const kept = labels.filter((_, i) => i % step === 0);
    if (kept.every((label, i) => i === 0 || !overlap(label, kept[i - 1]))) return kept;
  }
}

function lineOf(role: Line['role'], [x1, y1]: number[], [x2, y2]: number[]): Line {
  return { role, x1, y1, x2, y2 };
}

/** The ticks and labels of the edge through `corner`, on the side that faces away from the box. */
function rulerAlong(axis: number, corner: number[], ruler: Ruler, projection: Projection): [Line[], Label[]] {
  const at = (share: number): number[] => project(projection, corner.with(axis, share));
  const [dx, dy] = [projection[0][axis], projection[1][axis]];
  const length = Math.hypot(dx, dy);
  if (length < SHORTEST) return [[], []];
  const [centre, middle] = [project(projection, [0.5, 0.5, 0.5]), at(0.5)];
  const side = (middle[0] - centre[0]) * -dy + (middle[1] - centre[1]) * dx < 0 ? -1 : 1;
  const [nx, ny] = [(-dy * side) / length, (dx * side) / length];
  const outwards = ([x, y]: number[], distance: number): number[] => [x + nx * distance, y + ny * distance];
  const thickness = ([width, height]: number[]): number => Math.abs(nx) * width + Math.abs(ny) * height;
  const place = (label: Omit<Label, 'x' | 'y'>, share: number, distance: number): Label => {
    const [x, y] = outwards(at(share), distance + thickness(sizeOf(label)) / 2);
    return { ...label, x, y };
  };
  const ticks = spaced(ruler.ticks.map(({ at: share, text }) => place({ role: 'tick', text }, share, TICK + GAP / 2)));
  const beyond = TICK + 2 * GAP + Math.max(0, ...ticks.map((tick) => thickness(sizeOf(tick))));
  const name = place({ role: 'name', text: ruler.label, isTurned: Math.abs(nx) > 0.95 }, 0.5, beyond);
  const marks = ruler.ticks.map(({ at: share }) => lineOf('edge', at(share), outwards(at(share), TICK)));
  return [marks, [name, ...ticks]];
}

export function axesOf(rulers: Ruler[], projection: Projection): { lines: Line[]; labels: Label[] } {
  const far = [0, 1, 2].map((axis) => (projection[2][axis] >= 0 ? 0 : 1) as number);
  const lines: Line[] = [];
  for (const wall of [0, 1, 2]) {
    for (const axis of [0, 1, 2].filter((each) => each !== wall)) {
      const along = 3 - wall - axis;
      const across = (role: Line['role'], share: number): Line => {
        const [from, to] = [0, 1].map((end) => project(projection, far.with(axis, share).with(along, end)));
        return lineOf(role, from, to);
      };
      lines.push(...rulers[axis].ticks.map(({ at }) => across('grid', at)), across('edge', 0), across('edge', 1));
    }
  }
  // x and y run along the near edges of the floor, and z up the left end of the walls.
  const ends = [far.with(1, 1 - far[1]), far.with(0, 1 - far[0])];
  const corners = [...ends, ends.toSorted((a, b) => project(projection, a)[0] - project(projection, b)[0])[0]];
  const labels: Label[] = [];
  corners.forEach((corner, axis) => {
    const [marks, texts] = rulerAlong(axis, corner, rulers[axis], projection);
    lines.push(...marks);
    labels.push(...texts.filter((text) => !labels.some((other) => overlap(text, other))));
  });
  return { lines: lines.sort((a, b) => Number(a.role === 'edge') - Number(b.role === 'edge')), labels };
}
