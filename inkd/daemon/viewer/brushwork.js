// A stroke of the ink brush. Its pixels are worked out a cell at a time, when asked for, and kept.

import { CELL_PX } from "./grain.js";
import { distance } from "./outline.js";
import {
  NOWHERE,
  T,
  WIDTH,
  X,
  Y,
  cellsIn,
  grown,
  mixRows,
  overlap,
  toPixels,
  union,
} from "./rows.js";
import { Shape } from "./shape.js";
import { BLEED_WIDTHS, ROUGH_MM, inkCell } from "./texture.js";

const STEP_MM = 0.5; // between the places at which the brush's wetness is known
const CLOSEST_WIDTHS = 0.17; // nearer rows would add work, and jitter to the hairs
const USUAL_MM_S = 60;
const LOAD_WIDTHS = 9; // how far a load of ink goes
const MOST_STEPS = 64; // between two rows
const MARK_FIELDS = ["x", "y", "radius", "along", "wet", "dry"];

export function isTextured(brush) {
  return Boolean(brush?.bleed || brush?.dryness || brush?.edge);
}

export class Brushwork extends Shape {
  #seed;
  #marks;
  #cells = new Map(); // key -> { box, alphas }
  #pxPerMm;

  constructor(runs, look) {
    super(runs, look);
    this.#seed = [...look.id].reduce(
      (hash, letter) => (hash * 31 + letter.codePointAt(0)) % 9973,
      0,
    );
    const widest = (most, row) => Math.max(most, row[WIDTH]);
    this.box = grown(
      this.box,
      this.#creepMm(runs.reduce((most, run) => run.reduce(widest, most), 0)),
    );
  }

  get marks() {
    return (this.#marks ??= this.curves.flatMap((curve) => marksAlong(curve, this.brush)));
  }

  /** The cells that it inks within `box`, which is in pixels. */
  cellsIn(box, pxPerMm) {
    if (pxPerMm !== this.#pxPerMm) this.#cells.clear();
    this.#pxPerMm = pxPerMm;
    let reaches;
    return cellsIn(box, CELL_PX).flatMap((cell) => {
      if (!this.#cells.has(cell.key)) {
        reaches ??= this.marks.map((mark) => toPixels(this.#reachOf(mark), pxPerMm));
        const near = this.marks.filter(
          (mark, i) => startsPiece(mark) && overlap(reaches[i], cell.box),
        );
        const alphas = near.length > 0 && inkCell(cell, pxPerMm, near, this.brush, this.#seed);
        this.#cells.set(cell.key, { box: cell.box, alphas });
      }
      const inked = this.#cells.get(cell.key);
      return inked.alphas ? inked : [];
    });
  }

  /** Also takes over the cells that have not changed, so a long stroke costs only its tip. */
  continueFrom(earlier) {
    const [old, marks] = [earlier.marks, this.marks];
    const isSame = (i) => old[i] && marks[i] && MARK_FIELDS.every((f) => old[i][f] === marks[i][f]);
    let same = 0;
    while (isSame(same)) same++;
    const from = Math.max(same - 2, 0); // a piece depends on the two marks after its own
    const changed = [...old.slice(from), ...marks.slice(from)]
      .map((mark) => this.#reachOf(mark))
      .reduce(union, NOWHERE);
    this.#pxPerMm = earlier.#pxPerMm;
    const stale = toPixels(changed, this.#pxPerMm);
    for (const [key, cell] of earlier.#cells)
      if (!overlap(cell.box, stale)) this.#cells.set(key, cell);
    return changed;
  }

  #creepMm(widthMm) {
    return BLEED_WIDTHS * this.brush.bleed * widthMm + ROUGH_MM;
  }

  #reachOf(from) {
    const to = from.next ?? from;
    const radius = Math.max(from.radius, to.radius);
    const reach = radius + this.#creepMm(2 * radius);
    return {
      left: Math.min(from.x, to.x) - reach,
      top: Math.min(from.y, to.y) - reach,
      right: Math.max(from.x, to.x) + reach,
      bottom: Math.max(from.y, to.y) + reach,
    };
  }
}

/** The last mark of a run only ends a piece, unless it is a dot. */
function startsPiece(mark) {
  return mark.next !== null || mark.along === 0;
}

/** The state of the brush along one run. Nothing depends on ink more than a step ahead. */
function marksAlong(curve, { dryness, widest_mm: widestMm }) {
  const paceMm = Math.max(widestMm / 2, STEP_MM); // speed is judged over this much of the stroke
  const rows = spacedOut(curve);
  const alongs = [0];
  for (let i = 1; i < rows.length; i++) alongs.push(alongs[i - 1] + distance(rows[i - 1], rows[i]));
  const [timeAhead, timeBehind] = [clockAlong(rows, alongs), clockAlong(rows, alongs)];
  const isTimed = rows.at(-1)[T] > rows[0][T];
  const marks = rows.map((row, i) => {
    const along = alongs[i];
    const takenS = Math.max(timeAhead(along + STEP_MM) - timeBehind(along - paceMm), 0);
    const slowness = isTimed ? takenS / (takenS + paceMm / USUAL_MM_S) : 0.5;
    const spent = 1 - Math.exp(-along / (LOAD_WIDTHS * widestMm + STEP_MM));
    const dry = dryness * Math.min(Math.max(2.6 * (1 - slowness) + 0.7 * spent - 1, 0), 0.88);
    const wet = slowness * (1 - 0.5 * spent);
    return { x: row[X], y: row[Y], radius: row[WIDTH] / 2, along, wet, dry, next: null };
  });
  for (let i = 1; i < marks.length; i++) marks[i - 1].next = marks[i];
  return marks;
}

function spacedOut(curve) {
  const rows = [curve[0]];
  for (let i = 1; i < curve.length; i++) {
    const [last, row] = [rows.at(-1), curve[i]];
    const apart = distance(last, row);
    const change = apart + Math.abs(row[WIDTH] - last[WIDTH]);
    const closest = CLOSEST_WIDTHS * row[WIDTH];
    if (change < closest && i + 1 < curve.length) continue;
    const steps = Math.min(Math.floor(apart / Math.max(STEP_MM, closest)), MOST_STEPS);
    for (let step = 1; step < steps; step++) rows.push(mixRows(last, row, step / steps));
    rows.push(row);
  }
  return rows;
}

/** Gives the time at a distance along the run, for distances that never fall. */
function clockAlong(rows, alongs) {
  let i = 0;
  return (along) => {
    if (along < 0) return rows[0][T] - 0.05; // a brush lands slowly
    while (alongs[i + 1] <= along) i++;
    if (i + 1 === rows.length) return rows[i][T];
    return (
      rows[i][T] +
      ((rows[i + 1][T] - rows[i][T]) * (along - alongs[i])) / (alongs[i + 1] - alongs[i])
    );
  };
}
