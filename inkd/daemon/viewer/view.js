// Which part of the paper is in the window. The paper is the page, grown to hold ink outside it.

import { ease } from "./morph.js";

const BORDER_PX = 12; // desk left visible around the paper
const TALLEST_SHOWN_WHOLE = 1.5; // height over width; a taller page is scrolled instead
const GROWTH_MM = 20; // paper grows in steps, so that it seldom has to be laid out again
const FOLLOW_EDGE = 0.08; // the share of the window, at each side, that writing is kept out of
const FOLLOW_TO = 0.35; // and how far in from that side it is brought
const GLIDE_MS = 350;
const HOLD_MS = 3000;

/** One direction of the view, in millimetres. */
class Axis {
  page = 1;
  paperStart = 0;
  paperEnd = 1;
  span = 1; // the window's length
  border = 0;
  start = 0; // where the window begins
  goal = 0; // where it is gliding to

  get home() {
    return Math.min((this.page - this.span) / 2, -this.border);
  }

  get min() {
    return Math.min(this.home, this.paperStart - this.border);
  }

  get max() {
    return Math.max(this.home, this.paperEnd + this.border - this.span);
  }

  clamp(start) {
    return Math.min(Math.max(start, this.min), this.max);
  }

  jumpTo(start) {
    this.start = this.goal = this.clamp(start);
  }

  /** Returns whether the paper grew. */
  include(from, to) {
    const growsBack = from < this.paperStart;
    const growsOn = to > this.paperEnd;
    if (growsBack) this.paperStart = from - GROWTH_MM;
    if (growsOn) this.paperEnd = to + GROWTH_MM;
    return growsBack || growsOn;
  }

  goalShowing(position) {
    const share = (position - this.goal) / this.span;
    if (share < FOLLOW_EDGE) return this.clamp(position - FOLLOW_TO * this.span);
    if (share > 1 - FOLLOW_EDGE) return this.clamp(position - (1 - FOLLOW_TO) * this.span);
    return this.goal;
  }
}

export class View {
  x = new Axis();
  y = new Axis();
  widthPx = 1;
  heightPx = 1;
  pxPerMm = 1;
  #glide = null;
  #heldUntilMs = 0;
  #onChange;

  constructor(onChange) {
    this.#onChange = onChange;
  }

  get visible() {
    const { x, y } = this;
    return { left: x.start, top: y.start, right: x.start + x.span, bottom: y.start + y.span };
  }

  toMm(xPx, yPx) {
    return [this.x.start + xPx / this.pxPerMm, this.y.start + yPx / this.pxPerMm];
  }

  toPx(xMm, yMm) {
    return [(xMm - this.x.start) * this.pxPerMm, (yMm - this.y.start) * this.pxPerMm];
  }

  openPage(widthMm, heightMm) {
    Object.assign(this.x, { page: widthMm, paperStart: 0, paperEnd: widthMm });
    Object.assign(this.y, { page: heightMm, paperStart: 0, paperEnd: heightMm });
    this.#heldUntilMs = 0;
    this.resize(this.widthPx, this.heightPx);
    this.#jumpTo(this.x.home, this.y.home);
  }

  resize(widthPx, heightPx) {
    const { x, y } = this;
    const fit = (lengthPx, lengthMm) => Math.max(lengthPx - 2 * BORDER_PX, 1) / lengthMm;
    const isTall = y.page > TALLEST_SHOWN_WHOLE * x.page;
    this.widthPx = widthPx;
    this.heightPx = heightPx;
    this.pxPerMm = Math.min(fit(widthPx, x.page), isTall ? Infinity : fit(heightPx, y.page));
    x.span = widthPx / this.pxPerMm;
    y.span = heightPx / this.pxPerMm;
    x.border = y.border = BORDER_PX / this.pxPerMm;
    this.#jumpTo(x.start, y.start);
  }

  include(box) {
    const grew = [this.x.include(box.left, box.right), this.y.include(box.top, box.bottom)];
    if (grew.includes(true)) this.#onChange();
  }

  /** Stops following for a while: the page must not move under a pen, or away from a reader. */
  hold() {
    this.#heldUntilMs = performance.now() + HOLD_MS;
    this.#glide = null;
    for (const axis of [this.x, this.y]) axis.goal = axis.start;
  }

  scrollTo(xMm, yMm) {
    this.hold();
    this.#jumpTo(xMm, yMm);
  }

  follow(xMm, yMm) {
    const { x, y } = this;
    const nowMs = performance.now();
    if (nowMs < this.#heldUntilMs) return;
    const goal = [x.goalShowing(xMm), y.goalShowing(yMm)];
    if (Math.hypot(goal[0] - x.goal, goal[1] - y.goal) * this.pxPerMm < 1) return;
    [x.goal, y.goal] = goal;
    // A glide under way keeps its clock, or a fast replay would restart it for ever.
    this.#glide ??= { x: x.start, y: y.start, startedMs: nowMs };
    this.#onChange();
  }

  advance(nowMs) {
    if (!this.#glide) return;
    const { x, y } = this;
    const share = ease((nowMs - this.#glide.startedMs) / GLIDE_MS);
    x.start = x.goal + (1 - share) * (this.#glide.x - x.goal);
    y.start = y.goal + (1 - share) * (this.#glide.y - y.goal);
    if (share === 1) this.#glide = null;
    this.#onChange();
  }

  #jumpTo(xMm, yMm) {
    this.#glide = null;
    this.x.jumpTo(xMm);
    this.y.jumpTo(yMm);
    this.#onChange();
  }
}
