// The page as the daemon's messages describe it. Knows the protocol's rules, and draws nothing.

/** A stroke still under the pen. Lost messages leave it in several runs. */
class WetStroke {
  runs = [];
  tail = [];
  isWhole = true;
  #nextRow = 0;

  constructor(color, brush) {
    this.color = color;
    this.brush = brush;
  }

  extend(start, points, tail) {
    const hasGap = start > this.#nextRow;
    if (hasGap) this.isWhole = false;
    if (hasGap || this.runs.length === 0) this.runs.push([]);
    const run = this.runs.at(-1);
    for (const row of points.slice(Math.max(this.#nextRow - start, 0))) run.push(row);
    this.#nextRow = Math.max(this.#nextRow, start + points.length);
    this.tail = tail;
  }

  get runsWithTail() {
    return [...this.runs.slice(0, -1), this.runs.at(-1).concat(this.tail)];
  }
}

export class Page {
  #wet = new Map();
  #revisions = new Map(); // of every stroke seen in `stroke` or `erase`
  #scene;

  /** A snapshot makes a new Page. `scene` is told what to show. */
  constructor(id, scene) {
    this.id = id;
    this.#scene = scene;
  }

  /** Returns the rows that this message wrote for the first time, if any. */
  apply(message) {
    if (message.page !== this.id) return [];
    if (message.type === "ink") return this.#addInk(message);
    if (message.type === "stroke") return this.#revise(message);
    if (message.type === "erase") message.strokes.forEach((erased) => this.#erase(erased));
    return [];
  }

  #addInk({ stroke: id, color, brush, start, points, tail }) {
    if (this.#revisions.has(id)) return [];
    const wet = this.#wet.get(id) ?? new WetStroke(color, brush);
    wet.extend(start, points, tail ?? []);
    this.#wet.set(id, wet);
    this.#scene.showWet(id, wet);
    return points;
  }

  #revise({ stroke: id, revision, order, color, brush, points, raw }) {
    const isNew = !this.#revisions.has(id);
    if (!this.#accept(id, revision)) return [];
    this.#scene.showStroke(id, { order, color, brush, neat: points, raw: raw ?? points });
    return isNew ? points : [];
  }

  #erase({ stroke: id, revision }) {
    if (this.#accept(id, revision)) this.#scene.remove(id);
  }

  #accept(id, revision) {
    if (revision <= (this.#revisions.get(id) ?? -Infinity)) return false;
    this.#revisions.set(id, revision);
    this.#wet.delete(id);
    return true;
  }
}
