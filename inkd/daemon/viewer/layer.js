// A canvas that holds shapes, at the screen's own resolution, and repaints only where they change.
// Pixels are counted from the page's origin, so what has been painted stays true after a scroll.

import { ease, DURATION_MS } from "./morph.js";
import { paint } from "./paint.js";
import { NOWHERE, cellsIn, intersection, isEmpty, overlap, toPixels, union } from "./rows.js";

const TILE_PX = 128;
const BUDGET_MS = 8; // for changes that can wait, in each frame
const FEWEST_SHAPES = 32; // a frame paints this many however slow it is

/** How a change reaches the screen: in the next frame, as time allows, or that and dissolving. */
export const [NOW, SOON, DISSOLVE] = ["now", "soon", "dissolve"];

export class Layer {
  #context;
  #shapes = new Map(); // by id
  #tiles = new Map(); // those in the window: cell -> { box, shapes, stale, dissolves }
  #due = []; // boxes to repaint in the next frame
  #waiting = new Set(); // tiles with a stale part
  #dissolving = new Map(); // tile -> { context, startedMs, share }, the picture that it turns into
  #window = NOWHERE;
  #scale = 1; // pixels a millimetre

  constructor(canvas) {
    this.#context = canvas.getContext("2d");
  }

  get(id) {
    return this.#shapes.get(id);
  }

  /** A null `shape` removes. `changed` is a box outside which the old shape looked the same. */
  put(id, shape, pace, changed) {
    const old = this.#shapes.get(id);
    if (old) for (const tile of this.#tilesIn(this.#pixelsOf(old.box))) tile.shapes.delete(old);
    if (shape) for (const tile of this.#tilesIn(this.#pixelsOf(shape.box))) tile.shapes.add(shape);
    if (shape) this.#shapes.set(id, shape);
    else this.#shapes.delete(id);
    for (const box of changed ? [changed] : [old?.box, shape?.box]) {
      if (box) this.#outdate(this.#pixelsOf(box), pace);
    }
  }

  clear() {
    this.#shapes.clear();
    this.#waiting.clear();
    this.#dissolving.clear();
    for (const tile of this.#tiles.values()) tile.shapes.clear();
    this.#outdate(this.#window, NOW);
  }

  /** What was painted is moved or stretched into place, and stands in until it is repainted. */
  align(view, pace) {
    const [before, scale] = [this.#window, view.pxPerMm * devicePixelRatio];
    const [left, top] = [view.visible.left, view.visible.top].map((mm) => Math.round(mm * scale));
    const right = left + Math.round(view.widthPx * devicePixelRatio);
    const bottom = top + Math.round(view.heightPx * devicePixelRatio);
    const stretch = scale / this.#scale;
    const window = { left, top, right, bottom };
    if (stretch === 1 && Object.keys(window).every((side) => window[side] === before[side])) return;
    [this.#window, this.#scale] = [window, scale];
    this.#carryOver(before, stretch);

    if (stretch !== 1) this.#tiles.clear();
    this.#layTiles();
    const kept = stretch === 1 ? intersection(before, window) : NOWHERE;
    if (isEmpty(kept)) return this.#outdate(window, pace);
    this.#outdate({ ...window, bottom: kept.top }, pace);
    this.#outdate({ ...window, top: kept.bottom }, pace);
    this.#outdate({ ...window, right: kept.left }, pace);
    this.#outdate({ ...window, left: kept.right }, pace);
  }

  /** Returns whether another frame is needed. */
  draw(nowMs) {
    for (const box of this.#due.splice(0)) {
      this.#repaint(this.#context, intersection(box, this.#window));
      for (const [tile, { context }] of this.#dissolving) {
        this.#repaint(context, intersection(box, tile.box));
      }
    }
    const deadlineMs = performance.now() + BUDGET_MS;
    let painted = 0;
    for (const tile of this.#waiting) {
      if (painted > FEWEST_SHAPES && performance.now() > deadlineMs) break;
      this.#waiting.delete(tile);
      this.#refresh(tile, nowMs);
      painted += tile.shapes.size;
    }
    for (const [tile, dissolve] of this.#dissolving) this.#blend(tile, dissolve, nowMs);
    return this.#waiting.size + this.#dissolving.size > 0;
  }

  #pixelsOf(box) {
    return intersection(toPixels(box, this.#scale), this.#window);
  }

  #tilesIn(box) {
    return cellsIn(box, TILE_PX).flatMap(({ key }) => this.#tiles.get(key) ?? []);
  }

  #outdate(box, pace) {
    if (isEmpty(box)) return;
    if (pace === NOW) {
      const near = this.#due.findIndex((due) => area(union(due, box)) <= area(due) + area(box));
      if (near < 0) this.#due.push(box);
      else this.#due[near] = union(this.#due[near], box);
      return;
    }
    for (const tile of this.#tilesIn(box)) {
      if (!this.#waiting.has(tile)) Object.assign(tile, { stale: NOWHERE, dissolves: false });
      tile.stale = union(tile.stale, intersection(box, tile.box));
      tile.dissolves ||= pace === DISSOLVE;
      this.#waiting.add(tile);
    }
  }

  #carryOver(before, stretch) {
    const { canvas } = this.#context;
    const { left, top, right, bottom } = this.#window;
    const hasPicture = this.#shapes.size > 0 && !isEmpty(before);
    const copy = hasPicture && contextOver(before);
    if (hasPicture) copy.drawImage(canvas, before.left, before.top);
    // Assigning even the same size would allocate the canvas afresh.
    if (canvas.width !== right - left) canvas.width = right - left;
    if (canvas.height !== bottom - top) canvas.height = bottom - top;
    this.#context.setTransform(1, 0, 0, 1, -left, -top);
    this.#context.clearRect(left, top, canvas.width, canvas.height);
    if (!hasPicture) return;
    const place = [before.left, before.top, copy.canvas.width, copy.canvas.height];
    this.#context.drawImage(copy.canvas, ...place.map((pixels) => pixels * stretch));
  }

  #layTiles() {
    const old = this.#tiles;
    const cells = cellsIn(this.#window, TILE_PX);
    const tileAt = ({ key, box }) => [key, old.get(key) ?? { box, shapes: new Set() }];
    this.#tiles = new Map(cells.map(tileAt));
    const kept = new Set(this.#tiles.values());
    for (const tiles of [this.#waiting, this.#dissolving]) {
      for (const tile of tiles.keys()) if (!kept.has(tile)) tiles.delete(tile);
    }
    // A tile at the edge knew only of the shapes that were in the window.
    for (const tile of kept) tile.shapes.clear();
    for (const shape of this.#shapes.values()) {
      for (const tile of this.#tilesIn(this.#pixelsOf(shape.box))) tile.shapes.add(shape);
    }
  }

  #refresh(tile, nowMs) {
    if (tile.dissolves) {
      const context = this.#dissolving.get(tile)?.context ?? contextOver(tile.box);
      this.#repaint(context, tile.box);
      this.#dissolving.set(tile, { context, startedMs: nowMs, share: 0 });
    } else {
      this.#repaint(this.#context, tile.stale);
      if (this.#dissolving.has(tile)) this.#repaint(this.#dissolving.get(tile).context, tile.stale);
    }
  }

  /** Takes the screen a step further towards the new picture. Ink in both keeps its strength. */
  #blend(tile, dissolve, nowMs) {
    const share = ease((nowMs - dissolve.startedMs) / DURATION_MS);
    const context = this.#context;
    context.save();
    context.globalAlpha = (share - dissolve.share) / (1 - dissolve.share);
    context.globalCompositeOperation = "destination-out";
    context.fillRect(tile.box.left, tile.box.top, TILE_PX, TILE_PX);
    context.globalCompositeOperation = "lighter";
    context.drawImage(dissolve.context.canvas, tile.box.left, tile.box.top);
    context.restore();
    dissolve.share = share;
    if (share === 1) this.#dissolving.delete(tile);
  }

  #repaint(context, box) {
    if (isEmpty(box)) return;
    const shapes = new Set();
    for (const tile of this.#tilesIn(box)) {
      for (const shape of tile.shapes) {
        if (overlap(toPixels(shape.box, this.#scale), box)) shapes.add(shape);
      }
    }
    paint(
      context,
      box,
      this.#scale,
      [...shapes].sort((a, b) => a.order - b.order),
    );
  }
}

function area({ left, top, right, bottom }) {
  return (right - left) * (bottom - top);
}

function contextOver({ left, top, right, bottom }) {
  const context = new OffscreenCanvas(right - left, bottom - top).getContext("2d");
  context.translate(-left, -top);
  return context;
}
