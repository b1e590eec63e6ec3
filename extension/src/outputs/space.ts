/** The view of `plot.scatter3d` and `plot.surface`, which turns without a kernel. */
import type { IRenderMime } from '@jupyterlab/rendermime-interfaces';
import { Widget } from '@lumino/widgets';
import { FONT_SIZES, type Label, type Line } from '../../../kernel/display/plot/space/view/axes';
import { type Camera, firstCamera } from '../../../kernel/display/plot/space/view/camera';
import { Picture } from '../../../kernel/display/plot/space/view/picture';
import { SCENE, type Scene } from '../../../kernel/display/plot/space/view/scene';
import { element, withAttributes } from '../dom';
import { HELP, type Steered, steer } from './steering';

const svgElement = (tag: string, attributes: Record<string, string | number> = {}): SVGElement =>
  withAttributes(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes);

const lineElement = ({ role, ...ends }: Line): SVGElement => svgElement('line', { ...ends, 'data-role': role });

function labelElement({ role, text, x, y, isFlushLeft, isTurned }: Label): SVGElement {
  const node = svgElement('text', {
    'data-role': role,
    'font-size': FONT_SIZES[role],
    'text-anchor': isFlushLeft ? 'start' : 'middle',
    transform: `translate(${x} ${y}) rotate(${isTurned ? -90 : 0})`,
  });
  node.textContent = text;
  return node;
}

/** Lines and labels are SVG, so that the style sheet gives them the theme's colours. */
class SpaceView extends Widget implements IRenderMime.IRenderer, Steered {
  picture!: Picture;
  camera!: Camera;
  private home?: Camera;
  private isDue = false;
  private readonly behind = svgElement('svg');
  private readonly canvas = element('canvas', '');
  private readonly inFront = svgElement('svg');
  private readonly view = withAttributes(element('div', 'space-view', this.behind, this.canvas, this.inFront), {
    tabindex: 0,
    role: 'application',
    'aria-description': HELP,
  });

  constructor() {
    super();
    const reset = withAttributes(element('button', '', 'Reset view'), { type: 'button' });
    reset.addEventListener('click', () => this.reset());
    this.node.append(element('div', 'space', this.view, element('div', 'space-help', reset, HELP)));
    this.addClass('mathjax_ignore');
    steer(this.view, this);
  }

  /** An update keeps the camera where the user left it, unless the update itself sets another. */
  async renderModel({ data }: IRenderMime.IMimeModel): Promise<void> {
    const scene = data[SCENE] as unknown as Scene;
    if (scene.azim !== this.home?.azim || scene.elev !== this.home.elev) this.camera = this.home = firstCamera(scene);
    const { width, height, raster } = (this.picture = new Picture(scene));
    withAttributes(this.canvas, { width: raster.width, height: raster.height });
    for (const layer of [this.behind, this.inFront]) layer.setAttribute('viewBox', `0 0 ${width} ${height}`);
    this.view.style.width = `${width}px`;
    this.view.setAttribute('aria-label', `3-D plot${scene.title ? `: ${scene.title}` : ''}`);
    this.draw();
  }

  reset(): void {
    this.moveTo(this.home!);
  }

  moveTo(camera: Camera): void {
    this.camera = camera;
    if (!this.isDue) requestAnimationFrame(() => this.draw());
    this.isDue = true;
  }

  private draw(): void {
    this.isDue = false;
    const { lines, labels } = this.picture.draw(this.camera);
    const { pixels, width } = this.picture.raster;
    this.canvas.getContext('2d')!.putImageData(new ImageData(pixels, width), 0, 0);
    this.behind.replaceChildren(...lines.map(lineElement));
    this.inFront.replaceChildren(...labels.map(labelElement));
  }
}

const extension: IRenderMime.IExtension = {
  id: 'cupola-inspector:space',
  description: 'Shows 3-D plots that turn with the mouse.',
  rank: 0,
  dataType: 'json',
  // A scene decides how much memory and time its drawing takes, so an untrusted notebook shows the static image.
  rendererFactory: { safe: false, mimeTypes: [SCENE], createRenderer: () => new SpaceView() },
};

export default extension;
