/** Moves a 3-D view's camera by pointer, wheel and keys. */
import type { Camera } from '../../../kernel/display/plot/space/view/camera';
import type { Picture } from '../../../kernel/display/plot/space/view/picture';

export interface Steered {
  readonly picture: Picture;
  readonly camera: Camera;
  moveTo(camera: Camera): void;
  reset(): void;
}

export const HELP = 'Drag or arrows: turn. With Shift: move. Click and scroll, or + and −: zoom. 0: reset.';

const DEGREES_PER_PIXEL = 0.5;
const [MIN_ZOOM, MAX_ZOOM] = [0.25, 200];
/** What a key stands for: a drag in pixels, or a factor of zoom. */
const DRAGS: Record<string, number[]> = {
  ArrowLeft: [-20, 0],
  ArrowRight: [20, 0],
  ArrowUp: [0, -20],
  ArrowDown: [0, 20],
};
const ZOOMS: Record<string, number> = { '+': 1.25, '=': 1.25, '-': 0.8 };

const clamp = (value: number, low: number, high: number): number => Math.min(Math.max(value, low), high);

function dragged(camera: Camera, [dx, dy]: number[], isMove: boolean): Camera {
  if (isMove) return { ...camera, right: camera.right + dx, down: camera.down + dy };
  const elev = clamp(camera.elev + dy * DEGREES_PER_PIXEL, -90, 90);
  return { ...camera, azim: camera.azim - dx * DEGREES_PER_PIXEL, elev };
}

/** What is at `x` and `y`, in pixels from the middle, stays there. */
function zoomed(camera: Camera, factor: number, x = 0, y = 0): Camera {
  const zoom = clamp(camera.zoom * factor, MIN_ZOOM, MAX_ZOOM);
  const growth = zoom / camera.zoom;
  return { ...camera, zoom, right: x + (camera.right - x) * growth, down: y + (camera.down - y) * growth };
}

export function steer(node: HTMLElement, view: Steered): void {
  /** In the picture's pixels, from the middle of its box. A narrow notebook shrinks the picture. */
  const placeOf = ({ clientX, clientY }: MouseEvent): number[] => {
    const { left, top, width } = node.getBoundingClientRect();
    const [factor, box] = [view.picture.width / width, view.picture.box];
    return [(clientX - left) * factor - box.left - box.width / 2, (clientY - top) * factor - box.top - box.height / 2];
  };
  let last = [0, 0];
  node.addEventListener('pointerdown', (event) => {
    if (event.button !== 0) return;
    // Without the mouse events that would follow, the notebook neither takes the focus nor selects cells on Shift.
    event.preventDefault();
    node.focus({ preventScroll: true });
    node.setPointerCapture(event.pointerId);
    last = placeOf(event);
  });
  node.addEventListener('pointermove', (event) => {
    if (!event.isPrimary || !node.hasPointerCapture(event.pointerId)) return;
    const [x, y] = placeOf(event);
    view.moveTo(dragged(view.camera, [x - last[0], y - last[1]], event.shiftKey));
    last = [x, y];
  });
  node.addEventListener('dblclick', () => view.reset());
  const onWheel = (event: WheelEvent): void => {
    // The page scrolls past a view that was not clicked. A pinch on a touchpad comes with `ctrlKey`.
    if (document.activeElement !== node && !event.ctrlKey) return;
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : 30 * event.deltaY;
    view.moveTo(zoomed(view.camera, Math.exp(-pixels / 400), ...placeOf(event)));
  };
  node.addEventListener('wheel', onWheel, { passive: false });
  node.addEventListener('keydown', (event) => {
    const { key, shiftKey, ctrlKey, metaKey, altKey } = event;
    if (ctrlKey || metaKey || altKey) return;
    if (key in DRAGS) view.moveTo(dragged(view.camera, DRAGS[key], shiftKey));
    else if (key in ZOOMS) view.moveTo(zoomed(view.camera, ZOOMS[key]));
    else if (key === '0') view.reset();
    else return;
    event.preventDefault();
    event.stopPropagation();
  });
}
