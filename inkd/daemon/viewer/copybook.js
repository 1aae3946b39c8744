// A lesson's model, faint on the paper and under the ink. It is never sent anywhere.

import { byId } from "./dom.js";
import { evenly } from "./likeness.js";
import { curveThrough, outline } from "./outline.js";
import { X, Y } from "./rows.js";

const GLYPH_PX = 128;
const SHARE_OF_PAGE = 0.74;
const MARGIN = 0.06; // inside the cell, as in lesson.css

export class Copybook {
  #element = byId("copybook");
  #view;
  #strokes = [];
  #marked = -1;
  #cell = { left: 0, top: 0, side: 1 }; // in mm

  constructor(view) {
    this.#view = view;
  }

  openPage({ width, height }) {
    const side = SHARE_OF_PAGE * Math.min(width, height);
    this.#cell = { left: (width - side) / 2, top: (height - side) / 2, side };
  }

  /** A page's rows, as x and y on the model. */
  onModel(rows) {
    const { left, top, side } = this.#cell;
    const scaled = (mm) => (GLYPH_PX * (mm / side - MARGIN)) / (1 - 2 * MARGIN);
    return rows.map((row) => [scaled(row[X] - left), scaled(row[Y] - top)]);
  }

  /** The stroke numbered `marked` stands out, and if it `isNext` its start and direction too. */
  show(strokes, marked = -1, isNext = false) {
    const part = (selector) => this.#element.querySelector(selector);
    this.#strokes = strokes;
    this.#marked = marked;
    this.#element.hidden = strokes.length === 0;
    this.#element.classList.toggle("leading", isNext);
    if (isNext) {
      const points = evenly(strokes[marked]);
      const way = `M${points.join("L")}`;
      part(".way").setAttribute("d", way);
      part(".runner").style.offsetPath = `path("${way}")`;
      part(".start").setAttribute("transform", `translate(${points[0]})`);
      part("text").textContent = marked + 1;
    }
    this.layOut();
  }

  layOut() {
    if (this.#element.hidden) return;
    const { left, top, side } = this.#cell;
    const [x, y] = this.#view.toPx(left, top);
    const size = `${side * this.#view.pxPerMm}px`;
    Object.assign(this.#element.style, { left: `${x}px`, top: `${y}px`, width: size, height: size });

    const canvas = this.#element.querySelector("canvas");
    canvas.width = canvas.height = Math.round(canvas.clientWidth * devicePixelRatio);
    const context = canvas.getContext("2d");
    const style = getComputedStyle(canvas);
    const shape = (strokes) => outline(strokes.map(curveThrough));
    context.scale(canvas.width / GLYPH_PX, canvas.width / GLYPH_PX);
    context.fillStyle = style.getPropertyValue("--model");
    context.fill(shape(this.#strokes));
    context.fillStyle = style.getPropertyValue("--marked");
    context.fill(shape(this.#strokes.filter((_, i) => i === this.#marked)));
  }
}
