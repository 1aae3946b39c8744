// What is on screen. A stroke at rest stays on the settled layer; wet and easing strokes are on the
// moving layer. So a frame costs what moves in it, however full the page is.

import { Brushwork, isTextured } from "./brushwork.js";
import { inkOn } from "./colors.js";
import { DISSOLVE, NOW, SOON } from "./layer.js";
import { Morph } from "./morph.js";
import { boxAround, isSameRow, overlap, union } from "./rows.js";
import { Shape } from "./shape.js";

const MOST_EASING_ROWS = 6000; // more than a frame can redraw: the rest dissolve into place
const BRUSH_ROWS = 6; // a row of brushwork counts as this many
const CROWD_MS = 500; // revisions this close together are taken for one polish
const ON_TOP = Number.MAX_SAFE_INTEGER;

export class Scene {
  #strokes = new Map(); // id -> { order, color, brush, neat, raw }
  #easing = new Map(); // id -> { morph, load }
  #easingRows = 0;
  #crowdedUntilMs = 0;
  #wet = new Map(); // id -> WetStroke
  #extended = new Set(); // wet strokes that have changed since the last frame
  #version = "neat";
  #theme = "paper";
  #brushes = {};
  #settledLayer;
  #movingLayer;
  #view;
  #requestFrame;

  constructor({ settledLayer, movingLayer, view, requestFrame }) {
    this.#settledLayer = settledLayer;
    this.#movingLayer = movingLayer;
    this.#view = view;
    this.#requestFrame = requestFrame;
  }

  /** `hello.brushes`. A stroke whose brush is not among them is drawn as a pen's. */
  setBrushes(brushes = {}) {
    if (JSON.stringify(brushes) === JSON.stringify(this.#brushes)) return;
    this.#brushes = brushes;
    this.#restyle();
  }

  /** "paper", "chalkboard" or "transparent". */
  setTheme(theme) {
    if (theme === this.#theme) return;
    this.#theme = theme;
    this.#restyle();
  }

  showWet(id, wet) {
    this.#wet.set(id, wet);
    this.#extended.add(id);
    this.#requestFrame();
  }

  showStroke(id, stroke) {
    const nowMs = performance.now();
    const shown = this.#rowsShown(id, nowMs);
    const before = this.#strokes.get(id);
    this.#strokes.set(id, stroke);
    this.#view.include(union(boxAround(stroke.neat), boxAround(stroke.raw)));
    const rows = stroke[this.#version];
    const isRestated = ["order", "color", "brush"].every((key) => before?.[key] === stroke[key]);
    if (isRestated && isSame(before[this.#version], rows)) return;
    const isCrowded =
      nowMs < this.#crowdedUntilMs || this.#easingRows + this.#load(id) > MOST_EASING_ROWS;
    if (before && isCrowded) this.#crowdedUntilMs = nowMs + CROWD_MS;
    this.#moveFrom(id, shown, nowMs, !before || !isCrowded);
  }

  showRaw(isRaw) {
    const nowMs = performance.now();
    const differing = [...this.#strokes].filter(([, { neat, raw }]) => !isSame(neat, raw));
    const shown = differing.map(([id]) => [id, this.#rowsShown(id, nowMs)]);
    this.#version = isRaw ? "raw" : "neat";
    const seen = shown.filter(([, rows]) => overlap(boxAround(rows), this.#view.visible));
    const load = seen.reduce((sum, [id]) => sum + this.#load(id), 0);
    for (const [id, rows] of shown) this.#moveFrom(id, rows, nowMs, load < MOST_EASING_ROWS);
  }

  remove(id) {
    this.#forget(id);
    this.#movingLayer.put(id, null, NOW);
    this.#settledLayer.put(id, null, SOON);
    this.#strokes.delete(id);
  }

  clear() {
    for (const all of [this.#strokes, this.#easing, this.#wet, this.#extended]) all.clear();
    this.#easingRows = 0;
    this.#settledLayer.clear();
    this.#movingLayer.clear();
    this.#requestFrame();
  }

  /** After the view has moved or changed size. */
  realign() {
    this.#settledLayer.align(this.#view, SOON);
    this.#movingLayer.align(this.#view, NOW);
  }

  /** Returns whether another frame is needed. */
  draw(nowMs) {
    for (const [id, { morph }] of this.#easing) {
      if (morph.isOver(nowMs)) this.#settle(id, NOW);
      else this.#move(id, [morph.rowsAt(nowMs)], this.#strokes.get(id));
    }
    for (const id of this.#extended)
      this.#move(id, this.#wet.get(id).runsWithTail, this.#wet.get(id));
    this.#extended.clear();
    this.#movingLayer.draw(nowMs);
    return this.#settledLayer.draw(nowMs) || this.#easing.size > 0;
  }

  #shape(id, runs, { order = ON_TOP, color, brush: name }) {
    const look = { id, order, color: inkOn(this.#theme, color), brush: this.#brushes[name] };
    return isTextured(look.brush) ? new Brushwork(runs, look) : new Shape(runs, look);
  }

  #move(id, runs, stroke) {
    const [earlier, shape] = [this.#movingLayer.get(id), this.#shape(id, runs, stroke)];
    this.#movingLayer.put(id, shape, NOW, shape.canFollow(earlier) && shape.continueFrom(earlier));
  }

  #restyle() {
    for (const id of this.#strokes.keys()) this.#settle(id, SOON);
    for (const [id, wet] of this.#wet) this.showWet(id, wet);
  }

  /** Null if there is nothing to ease from: wet ink with a gap would be joined across it. */
  #rowsShown(id, nowMs) {
    const wet = this.#wet.get(id);
    if (wet) return wet.isWhole ? wet.runsWithTail[0] : null;
    return this.#easing.get(id)?.morph.rowsAt(nowMs) ?? this.#strokes.get(id)?.[this.#version];
  }

  #load(id) {
    const { brush, [this.#version]: rows } = this.#strokes.get(id);
    return rows.length * (isTextured(this.#brushes[brush]) ? BRUSH_ROWS : 1);
  }

  #moveFrom(id, shown, nowMs, hasRoom) {
    const target = this.#strokes.get(id)[this.#version];
    const isSeenMoving =
      shown?.length > 0 &&
      !document.hidden &&
      !isSame(shown, target) &&
      overlap(union(boxAround(shown), boxAround(target)), this.#view.visible);
    if (!isSeenMoving) return this.#settle(id, this.#movingLayer.get(id) ? NOW : SOON);
    if (!hasRoom && !this.#easing.has(id)) return this.#settle(id, DISSOLVE);
    this.#forget(id);
    this.#settledLayer.put(id, null, NOW);
    this.#easing.set(id, { morph: new Morph(shown, target, nowMs), load: this.#load(id) });
    this.#easingRows += this.#load(id);
  }

  #forget(id) {
    this.#easingRows -= this.#easing.get(id)?.load ?? 0;
    for (const all of [this.#easing, this.#wet, this.#extended]) all.delete(id);
    this.#requestFrame();
  }

  #settle(id, pace) {
    const stroke = this.#strokes.get(id);
    const earlier = this.#movingLayer.get(id);
    const shape = this.#shape(id, [stroke[this.#version]], stroke);
    if (shape.canFollow(earlier)) shape.continueFrom(earlier);
    this.#forget(id);
    this.#movingLayer.put(id, null, NOW);
    this.#settledLayer.put(id, shape, pace);
  }
}

function isSame(rows, others) {
  return rows.length === others.length && rows.every((row, i) => isSameRow(row, others[i]));
}
