// One form of a stroke. It never changes, and works nothing out until it is painted.

import { curveThrough, outline, reachOfCurve } from "./outline.js";
import { NOWHERE, boxAround, grown, isSameRow, union } from "./rows.js";

export class Shape {
  #curves;
  #path;

  /** `runs` are lists of rows, not joined to each other. */
  constructor(runs, { order, color, brush }) {
    this.runs = runs.filter((run) => run.length > 0);
    this.order = order;
    this.color = color;
    this.brush = brush;
    this.box = this.runs
      .map((run) => grown(boxAround(run), reachOfCurve(run)))
      .reduce(union, NOWHERE);
  }

  get curves() {
    return (this.#curves ??= this.runs.map(curveThrough));
  }

  get path() {
    return (this.#path ??= outline(this.curves));
  }

  canFollow(earlier) {
    return earlier?.color === this.color && earlier.brush === this.brush;
  }

  /** Returns the box outside which it looks like `earlier`, the same stroke a moment ago. */
  continueFrom(earlier) {
    const [old, rows] = [earlier.curves.flat(), this.curves.flat()];
    let same = 0;
    while (same < old.length && same < rows.length && isSameRow(old[same], rows[same])) same++;
    const from = Math.max(same - 2, 0); // an edge depends on the rows either side
    return union(boxAround(old.slice(from)), boxAround(rows.slice(from)));
  }
}
