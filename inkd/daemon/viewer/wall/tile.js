// One station's page, shown whole however far its ink strays.

import { Layer } from "../layer.js";
import { Page } from "../page.js";
import { boxAround } from "../rows.js";
import { Scene } from "../scene.js";
import { View } from "../view.js";

const STATE_WORDS = {
  live: "online",
  paused: "paused",
  syncing: "fetching",
  offline: "offline",
  too_large: "page too large",
};

export class Tile {
  #page = null;
  #view;
  #scene;
  #sheet;
  #hasViewChanged = false;
  #sizes = new ResizeObserver(() => this.#onViewChange());
  #requestFrame;

  /** `requestFrame(tile)` has `draw` called. */
  constructor(name, template, requestFrame) {
    this.element = template.content.firstElementChild.cloneNode(true);
    this.element.querySelector(".name").textContent = this.element.title = name;
    this.#sheet = this.element.querySelector(".sheet");
    this.#requestFrame = () => requestFrame(this);
    this.#view = new View(() => this.#onViewChange());
    const [settledLayer, movingLayer] = [...this.#sheet.children].map((canvas) => new Layer(canvas));
    this.#scene = new Scene({
      settledLayer,
      movingLayer,
      view: this.#view,
      requestFrame: this.#requestFrame,
    });
    this.#sizes.observe(this.#sheet);
  }

  showState(state) {
    this.element.dataset.state = state;
    this.element.querySelector(".state").textContent = STATE_WORDS[state];
  }

  apply(message) {
    if (message.type === "hello") {
      const { id, width, height } = message.page;
      this.#view.openPage(width, height);
      this.#scene.clear();
      this.#scene.setBrushes(message.brushes);
      this.#page = new Page(id, this.#scene);
    } else {
      this.#view.include(boxAround(this.#page.apply(message)));
    }
  }

  /** Returns whether another frame is needed. */
  draw(nowMs) {
    if (this.element.hidden) return false;
    if (this.#hasViewChanged) {
      this.#hasViewChanged = false;
      showWhole(this.#view, this.#sheet.clientWidth, this.#sheet.clientHeight);
      this.#scene.realign();
    }
    return this.#scene.draw(nowMs);
  }

  remove() {
    this.#sizes.disconnect();
    this.element.remove();
  }

  #onViewChange() {
    this.#hasViewChanged = true;
    this.#requestFrame();
  }
}

function showWhole(view, widthPx, heightPx) {
  const { x, y } = view;
  const fit = (lengthPx, axis) => lengthPx / (axis.paperEnd - axis.paperStart);
  Object.assign(view, { widthPx, heightPx, pxPerMm: Math.min(fit(widthPx, x), fit(heightPx, y)) });
  x.span = widthPx / view.pxPerMm;
  y.span = heightPx / view.pxPerMm;
  for (const axis of [x, y]) axis.start = (axis.paperStart + axis.paperEnd - axis.span) / 2;
}
