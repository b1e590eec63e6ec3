/**
 * A 3-D plot as a notebook stores it. The kernel and the JupyterLab extension both draw it with the code in this folder,
 * which therefore imports nothing from outside, and uses neither Node nor the DOM.
 */

export const SCENE = 'application/vnd.cupola.scene+json';

/** Coordinates run from 0 to `STEPS` along each side of the box, so a large offset costs no precision. */
export const STEPS = 0xfffe;
/** The x of a surface's vertex that is left out. */
export const HOLE = 0xffff;
/** The palette's last entry, for a value that has no place on the colour bar. */
export const NO_SHADE = 255;

export interface Mark {
  /** From 0 to 1. */
  at: number;
  text: string;
}

export interface Ruler {
  label: string;
  ticks: Mark[];
}

export interface Scene {
  width: number;
  height: number;
  title?: string;
  notes: string[];
  /** The first view, in degrees. */
  azim: number;
  elev: number;
  /** The box along x, y and z. */
  sides: number[];
  axes: Ruler[];
  /** Dots of a diameter in pixels, or a surface whose vertices go row by row. */
  marks: { diameter: number } | { columns: number };
  /** Base64 of x, y and z for each vertex, as uint16. */
  positions: string;
  /** Base64 of each vertex's place in the palette; or, with no palette, of its red, green and blue. */
  colors: string;
  /** Base64 of the red, green and blue of up to 256 colours. */
  palette?: string;
  bar?: Ruler;
}

export interface Vertices {
  positions: Uint16Array;
  colors: Uint8Array;
  palette: Uint8Array | undefined;
}

function bytesOf(base64: string): Uint8Array {
  const text = atob(base64);
  return new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
}

export const verticesOf = ({ positions, colors, palette }: Scene): Vertices => ({
  positions: new Uint16Array(bytesOf(positions).buffer),
  colors: bytesOf(colors),
  palette: palette === undefined ? undefined : bytesOf(palette),
});
