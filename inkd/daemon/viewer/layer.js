// A canvas that is drawn on in page millimetres, at the screen's own resolution.

export class Layer {
  #canvas;
  #context;
  #toPixels = new DOMMatrix();

  constructor(canvas) {
    this.#canvas = canvas;
    this.#context = canvas.getContext("2d");
  }

  align(view) {
    const width = Math.round(view.widthPx * devicePixelRatio);
    const height = Math.round(view.heightPx * devicePixelRatio);
    // Assigning even the same size would allocate the canvas afresh.
    if (this.#canvas.width !== width) this.#canvas.width = width;
    if (this.#canvas.height !== height) this.#canvas.height = height;
    const { left, top } = view.visible;
    this.#toPixels = new DOMMatrix().scale(view.pxPerMm * devicePixelRatio).translate(-left, -top);
  }

  /** Repaints `box` alone. `shapesIn(box)` gives what lies in a box, bottom first. */
  repaint(box, shapesIn) {
    // Whole pixels, or the edge of the patch would show as a seam.
    const from = this.#toPixels.transformPoint({ x: box.left, y: box.top });
    const to = this.#toPixels.transformPoint({ x: box.right, y: box.bottom });
    const left = Math.max(Math.floor(from.x) - 1, 0);
    const top = Math.max(Math.floor(from.y) - 1, 0);
    const right = Math.min(Math.ceil(to.x) + 1, this.#canvas.width);
    const bottom = Math.min(Math.ceil(to.y) + 1, this.#canvas.height);
    if (!(left < right && top < bottom)) return;

    const toMm = this.#toPixels.inverse();
    const first = toMm.transformPoint({ x: left, y: top });
    const last = toMm.transformPoint({ x: right, y: bottom });
    const shapes = shapesIn({ left: first.x, top: first.y, right: last.x, bottom: last.y });

    const context = this.#context;
    context.save();
    context.beginPath();
    context.rect(left, top, right - left, bottom - top);
    context.clip();
    context.clearRect(left, top, right - left, bottom - top);
    context.setTransform(this.#toPixels);
    for (const { path, color } of shapes) {
      context.fillStyle = color;
      context.fill(path);
    }
    context.restore();
  }
}
