/** Draws dots and triangles with a depth buffer, in plain JavaScript, so that no GPU is needed on either side. */
import type { Area, Projection } from './camera.js';
import { HOLE, NO_SHADE, STEPS, type Vertices } from './scene.js';

/** The light on a face that is seen edge on. One that faces the lamp has its full colour. */
const AMBIENT = 0.5;
/** The direction of the lamp: over the viewer's left shoulder. */
const LAMP = [-0.3, -0.5, 0.812];
/** The most by which a dot is darkened behind a nearer one, and the gap in dots' radii from which it is. */
const [OCCLUSION, OCCLUSION_GAP] = [0.3, 8];

/** RGBA pixels, row by row from the top, and transparent where nothing is drawn. */
export class Raster {
  readonly pixels: Uint8ClampedArray<ArrayBuffer>;
  private readonly depths: Float32Array;

  constructor(
    readonly width: number,
    readonly height: number,
  ) {
    this.pixels = new Uint8ClampedArray(4 * width * height);
    this.depths = new Float32Array(width * height);
  }

  clear(): void {
    this.pixels.fill(0);
    this.depths.fill(-Infinity);
  }

  /** Gives a pixel the colour that starts at `from` in `colors`. */
  paint(pixel: number, colors: ArrayLike<number>, from: number, light = 1): void {
    const { pixels } = this;
    pixels[4 * pixel] = colors[from] * light;
    pixels[4 * pixel + 1] = colors[from + 1] * light;
    pixels[4 * pixel + 2] = colors[from + 2] * light;
    pixels[4 * pixel + 3] = 255;
  }

  drawDots({ positions, colors, palette }: Vertices, projection: Projection, diameter: number, area: Area): void {
    const { depths, width } = this;
    const screen = projected(positions, projection);
    // A smaller dot could fall between the centres of the pixels.
    const radius = Math.max(diameter / 2, 0.71);
    for (let i = 0; 3 * i < screen.length; i++) {
      const [x, y, depth] = [screen[3 * i], screen[3 * i + 1], screen[3 * i + 2]];
      const bottom = Math.min(y + radius, area.top + area.height - 1);
      for (let row = Math.max(Math.ceil(y - radius), area.top); row <= bottom; row++) {
        const half = Math.sqrt(radius ** 2 - (row - y) ** 2);
        const right = Math.min(x + half, area.left + area.width - 1);
        for (let column = Math.max(Math.ceil(x - half), area.left); column <= right; column++) {
          const pixel = row * width + column;
          if (depth <= depths[pixel]) continue;
          depths[pixel] = depth;
          this.paint(pixel, palette ?? colors, 3 * (palette ? colors[i] : i));
        }
      }
    }
    this.shadeEdges(Math.ceil(radius), OCCLUSION_GAP * radius);
  }

  /** Eye-dome lighting: dots have no normals, so what lies just behind a nearer object is darkened, which outlines it. */
  private shadeEdges(reach: number, gap: number): void {
    const { depths, pixels, width } = this;
    const rows = reach * width;
    for (let pixel = rows; pixel < depths.length - rows; pixel++) {
      if (depths[pixel] === -Infinity) continue;
      const nearest = Math.max(
        depths[pixel - reach],
        depths[pixel + reach],
        depths[pixel - rows],
        depths[pixel + rows],
      );
      const excess = (nearest - depths[pixel]) / gap - 1;
      // A dark rim keeps a pale, lone dot visible on a white page.
      const isRim =
        Math.min(depths[pixel - 1], depths[pixel + 1], depths[pixel - width], depths[pixel + width]) === -Infinity;
      if (isRim || excess > 0) this.paint(pixel, pixels, 4 * pixel, 1 - OCCLUSION * (isRim ? 1 : Math.min(excess, 1)));
    }
  }

  drawSurface(vertices: Vertices, projection: Projection, columns: number, area: Area): void {
    const { positions } = vertices;
    const screen = projected(positions, projection);
    const isThere = (vertex: number): boolean => positions[3 * vertex] !== HOLE;
    const draw = (a: number, b: number, c: number): void => {
      if (isThere(a) && isThere(b) && isThere(c)) this.drawTriangle(vertices, screen, a, b, c, area);
    };
    for (let a = 0; 3 * (a + columns) < positions.length; a++) {
      if ((a + 1) % columns === 0) continue;
      const [b, c, d] = [a + 1, a + columns + 1, a + columns];
      // The diagonal avoids a missing corner, so that the other three still make a triangle.
      const isAlongAC = isThere(a) && isThere(c);
      draw(a, b, isAlongAC ? c : d);
      draw(isAlongAC ? a : b, c, d);
    }
  }

  private drawTriangle(vertices: Vertices, screen: Float64Array, a: number, b: number, c: number, area: Area): void {
    const { colors, palette } = vertices;
    const { depths, width } = this;
    const [x, y, z] = [screen[3 * a], screen[3 * a + 1], screen[3 * a + 2]];
    const [ux, uy, uz] = [screen[3 * b] - x, screen[3 * b + 1] - y, screen[3 * b + 2] - z];
    const [vx, vy, vz] = [screen[3 * c] - x, screen[3 * c + 1] - y, screen[3 * c + 2] - z];
    const [nx, ny, nz] = [uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx];
    if (nz === 0) return;
    const facing = Math.abs(nx * LAMP[0] + ny * LAMP[1] + nz * LAMP[2]) / Math.sqrt(nx * nx + ny * ny + nz * nz);
    const light = AMBIENT + (1 - AMBIENT) * facing;
    const isShadeless = palette && Math.max(colors[a], colors[b], colors[c]) === NO_SHADE;
    const left = Math.max(Math.ceil(x + Math.min(0, ux, vx)), area.left);
    const right = Math.min(x + Math.max(0, ux, vx), area.left + area.width - 1);
    const bottom = Math.min(y + Math.max(0, uy, vy), area.top + area.height - 1);
    for (let row = Math.max(Math.ceil(y + Math.min(0, uy, vy)), area.top); row <= bottom; row++) {
      for (let column = left; column <= right; column++) {
        // The barycentric weights of b and c. The slack keeps rounding from opening a seam between neighbours.
        const u = ((column - x) * vy - (row - y) * vx) / nz;
        const v = ((row - y) * ux - (column - x) * uy) / nz;
        if (u < -1e-9 || v < -1e-9 || u + v > 1 + 1e-9) continue;
        const pixel = row * width + column;
        const depth = z + u * uz + v * vz;
        if (depth <= depths[pixel]) continue;
        depths[pixel] = depth;
        if (palette) {
          const shade = isShadeless ? NO_SHADE : Math.round(mix(colors[a], colors[b], colors[c], u, v));
          this.paint(pixel, palette, 3 * shade, light);
          continue;
        }
        for (let k = 0; k < 3; k++) mixed[k] = mix(colors[3 * a + k], colors[3 * b + k], colors[3 * c + k], u, v);
        this.paint(pixel, mixed, 0, light);
      }
    }
  }
}

const mixed = new Uint8Array(3);

const mix = (a: number, b: number, c: number, u: number, v: number): number => a + u * (b - a) + v * (c - a);

function projected(positions: Uint16Array, projection: Projection): Float64Array {
  const screen = new Float64Array(positions.length);
  projection.forEach(([x, y, z, constant], row) => {
    for (let i = 0; i < positions.length; i += 3)
      screen[i + row] = (x * positions[i] + y * positions[i + 1] + z * positions[i + 2]) / STEPS + constant;
  });
  return screen;
}
