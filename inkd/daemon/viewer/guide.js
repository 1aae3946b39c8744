// Lines to write on, under the ink: ruled, or the 米 grid of a calligraphy copybook.

const RULED_MM = 14;
const CELL_MM = 32;
const MARGIN_MM = 4;
const DASH_MM = 1.2;
const LINE_MM = 0.32;

export class Guide {
  #kind = "none";
  #canvas;
  #view;

  constructor(canvas, view) {
    this.#canvas = canvas;
    this.#view = view;
  }

  show(kind) {
    this.#kind = kind;
    this.draw();
  }

  draw() {
    const canvas = this.#canvas;
    const view = this.#view;
    canvas.hidden = this.#kind === "none";
    canvas.width = canvas.hidden ? 0 : Math.round(view.widthPx * devicePixelRatio);
    canvas.height = canvas.hidden ? 0 : Math.round(view.heightPx * devicePixelRatio);
    if (canvas.hidden) return;

    const context = canvas.getContext("2d");
    context.lineWidth = Math.max(Math.round(LINE_MM * view.pxPerMm * devicePixelRatio), 1);
    context.strokeStyle = getComputedStyle(canvas).getPropertyValue(`--${this.#kind}`);
    // On whole pixels, or some lines would be sharp and others blurred.
    const snap = (px) => Math.round(px * devicePixelRatio) + (context.lineWidth % 2) / 2;
    const stroke = (lines) => {
      context.beginPath();
      for (const [x0, y0, x1, y1] of lines) {
        context.moveTo(...view.toPx(x0, y0).map(snap));
        context.lineTo(...view.toPx(x1, y1).map(snap));
      }
      context.stroke();
    };
    if (this.#kind === "ruled") {
      const [left, right] = [view.x.paperStart + MARGIN_MM, view.x.paperEnd - MARGIN_MM];
      return stroke(edges(view.y, RULED_MM).map((y) => [left, y, right, y]));
    }
    const [xs, ys] = [edges(view.x, CELL_MM), edges(view.y, CELL_MM)];
    stroke([
      ...xs.map((x) => [x, ys[0], x, ys.at(-1)]),
      ...ys.map((y) => [xs[0], y, xs.at(-1), y]),
    ]);
    context.globalAlpha = 0.65;
    context.setLineDash([DASH_MM * view.pxPerMm * devicePixelRatio]);
    stroke(xs.slice(0, -1).flatMap((x) => ys.slice(0, -1).flatMap((y) => star(x, y))));
  }
}

/** The lines in the window along one axis. They centre on the page, and go on where it has grown. */
function edges({ page, paperStart, paperEnd, start, span }, stepMm) {
  const origin = (page - stepMm * Math.floor((page - 2 * MARGIN_MM) / stepMm)) / 2;
  const first = Math.ceil((Math.max(paperStart + MARGIN_MM, start - stepMm) - origin) / stepMm);
  const last = Math.floor((Math.min(paperEnd - MARGIN_MM, start + span + stepMm) - origin) / stepMm);
  return Array.from({ length: last - first + 1 }, (_, i) => origin + (first + i) * stepMm);
}

function star(left, top) {
  const [x, y, right, bottom] = [left + CELL_MM / 2, top + CELL_MM / 2, left + CELL_MM, top + CELL_MM];
  return [
    [left, y, right, y],
    [x, top, x, bottom],
    [left, top, right, bottom],
    [right, top, left, bottom],
  ];
}
