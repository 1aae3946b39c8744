// What is on screen. A stroke at rest stays on the settled layer, which is repainted only where it
// changes; wet and easing strokes are drawn afresh on the moving layer. So a frame costs what
// moves in it, however full the page is.

import { Morph } from "./morph.js";
import { outline } from "./outline.js";
import { NOWHERE, boxAround, overlap, union } from "./rows.js";

const MAX_PATCHES = 16; // beyond this, one large patch is cheaper

export class Scene {
  #strokes = new Map(); // id -> { order, color, neat, raw }
  #settled = new Map(); // id -> { order, color, path, box }
  #easing = new Map(); // id -> Morph
  #wet = new Map(); // id -> WetStroke
  #patches = []; // boxes in which the settled layer is out of date
  #movingBox = NOWHERE; // what the last frame drew on the moving layer
  #version = "neat";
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

  showWet(id, wet) {
    this.#wet.set(id, wet);
    this.#requestFrame();
  }

  showStroke(id, stroke) {
    const nowMs = performance.now();
    const shown = this.#rowsShown(id, nowMs);
    this.#strokes.set(id, stroke);
    this.#view.include(boxAround([...stroke.neat, ...stroke.raw]));
    this.#moveFrom(id, shown, nowMs);
  }

  showRaw(isRaw) {
    const nowMs = performance.now();
    const shown = [...this.#strokes.keys()].map((id) => [id, this.#rowsShown(id, nowMs)]);
    this.#version = isRaw ? "raw" : "neat";
    for (const [id, rows] of shown) this.#moveFrom(id, rows, nowMs);
  }

  remove(id) {
    this.#lift(id);
    this.#strokes.delete(id);
  }

  clear() {
    for (const id of [...this.#strokes.keys(), ...this.#wet.keys()]) this.remove(id);
  }

  /** After the view has moved or changed size. */
  realign() {
    this.#settledLayer.align(this.#view);
    this.#movingLayer.align(this.#view);
    this.#patches = [this.#view.visible];
    this.#movingBox = this.#view.visible;
  }

  /** Returns whether another frame is needed. */
  draw(nowMs) {
    const moving = [];
    for (const [id, morph] of this.#easing) {
      if (morph.isOver(nowMs)) this.#settle(id);
      else moving.push({ color: this.#strokes.get(id).color, ...outline([morph.rowsAt(nowMs)]) });
    }
    for (const wet of this.#wet.values()) {
      moving.push({ color: wet.color, ...outline(wet.runsWithTail) });
    }

    for (const patch of this.#patches.splice(0)) {
      this.#settledLayer.repaint(patch, (box) => this.#settledIn(box));
    }
    const movingBox = moving.map((shape) => shape.box).reduce(union, NOWHERE);
    this.#movingLayer.repaint(union(this.#movingBox, movingBox), () => moving);
    this.#movingBox = movingBox;
    return this.#easing.size > 0;
  }

  /** Null if there is nothing to ease from: wet ink with a gap would be joined across it. */
  #rowsShown(id, nowMs) {
    const wet = this.#wet.get(id);
    if (wet) return wet.isWhole ? wet.runsWithTail[0] : null;
    return this.#easing.get(id)?.rowsAt(nowMs) ?? this.#strokes.get(id)?.[this.#version] ?? null;
  }

  #moveFrom(id, shown, nowMs) {
    const target = this.#strokes.get(id)[this.#version];
    this.#lift(id);
    const isSeenMoving =
      shown?.length > 0 &&
      !document.hidden &&
      overlap(union(boxAround(shown), boxAround(target)), this.#view.visible);
    if (isSeenMoving) this.#easing.set(id, new Morph(shown, target, nowMs));
    else this.#settle(id);
  }

  #lift(id) {
    if (this.#settled.has(id)) this.#patch(this.#settled.get(id).box);
    this.#settled.delete(id);
    this.#easing.delete(id);
    this.#wet.delete(id);
    this.#requestFrame();
  }

  #settle(id) {
    const { order, color, [this.#version]: rows } = this.#strokes.get(id);
    const shape = { order, color, ...outline([rows]) };
    this.#easing.delete(id);
    this.#settled.set(id, shape);
    this.#patch(shape.box);
  }

  #patch(box) {
    this.#patches.push(box);
    if (this.#patches.length > MAX_PATCHES) this.#patches = [this.#patches.reduce(union)];
  }

  #settledIn(box) {
    const shapes = [];
    for (const shape of this.#settled.values()) if (overlap(shape.box, box)) shapes.push(shape);
    return shapes.sort((a, b) => a.order - b.order);
  }
}
