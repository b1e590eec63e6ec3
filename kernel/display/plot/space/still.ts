/** A scene's first view as Vega-Lite, from which the static image is painted as any plot's is. */
import { pngUrl } from '../../colors.js';
import { type Spec, chartOf } from '../vega-lite.js';
import { FONT_SIZES, type Label } from './view/axes.js';
import { firstCamera } from './view/camera.js';
import { Picture } from './view/picture.js';
import type { Scene } from './view/scene.js';

const STROKES = { grid: 'rgba(136,136,136,0.25)', edge: '#999' };
/** As a panel of a grid, this is also drawn on JupyterLab's dark background. */
const INK = { expr: "luminance(background) < 0.5 ? 'white' : 'black'" };

/** Everything is placed in pixels already. */
const PLACE = {
  x: { field: 'x', type: 'quantitative', scale: null, axis: null },
  y: { field: 'y', type: 'quantitative', scale: null, axis: null },
};

/** A layer for each style that the labels have. */
function textLayers(labels: Label[]): Spec[] {
  const styleOf = ({ role, isFlushLeft, isTurned }: Label): Spec => ({
    fontSize: FONT_SIZES[role],
    fontWeight: role === 'title' || role === 'name' ? 'bold' : 'normal',
    align: isFlushLeft ? 'left' : 'center',
    angle: isTurned ? 270 : 0,
  });
  const keys = labels.map((label) => JSON.stringify(styleOf(label)));
  return [...new Set(keys)].map((key) => {
    const alike = labels.filter((_, i) => keys[i] === key);
    return {
      data: { values: alike.map(({ text, x, y }) => ({ text, x, y })) },
      mark: { type: 'text', fill: INK, ...styleOf(alike[0]), aria: false },
      encoding: { ...PLACE, text: { field: 'text' } },
    };
  });
}

export function stillOf(scene: Scene): Spec {
  const picture = new Picture(scene);
  const { lines, labels } = picture.draw(firstCamera(scene));
  const { width, height, raster } = picture;
  const rules = Object.entries(STROKES).map(([role, color]) => ({
    data: { values: lines.filter((line) => line.role === role).map(({ x1: x, y1: y, x2, y2 }) => ({ x, y, x2, y2 })) },
    mark: { type: 'rule', color, aria: false },
    encoding: { ...PLACE, x2: { field: 'x2' }, y2: { field: 'y2' } },
  }));
  const image = {
    data: { values: [{ x: width / 2, y: height / 2, url: pngUrl(raster.pixels, raster.width, raster.height) }] },
    mark: { type: 'image', width, height, aria: false },
    encoding: { ...PLACE, url: { field: 'url' } },
  };
  return chartOf({ width, height, view: { stroke: null }, layer: [...rules, image, ...textLayers(labels)] });
}
