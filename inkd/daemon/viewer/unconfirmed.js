// The pad's strokes that the daemon has not confirmed. They outlast a lost connection.

import { X, Y, T } from "./rows.js";

const LATE_PEN = "late"; // which a robot does not follow
const ROWS_A_COMMAND = 1000;
const PALE = "70"; // the alpha of ink that only this tab has
const PALE_WIDTH_MM = 0.6;
const CLOSE_ENOUGH = 0.01; // mm and s: raw rows come back as float32

export class Unconfirmed {
  #strokes = new Map(); // by id, as written: { id, page, rows, isSent, isOpen, found }
  #open = new Map(); // the same, by pen
  #count = 0;
  #state = null;
  #isSynced = false;
  #hasRestarted = false;
  #connection;
  #scene;

  constructor(connection, scene) {
    this.#connection = connection;
    this.#scene = scene;
    addEventListener("beforeunload", (event) => {
      if (this.#unsent.length > 0) event.preventDefault();
    });
  }

  get isForAnotherPage() {
    return this.#unsent.some(({ page }) => page !== this.#state.page.id);
  }

  /** Takes the pad's `pen` commands. An eraser is not kept: later it might meet other ink. */
  write(command) {
    const { pen, tool, points, up, cancel } = command;
    const isKept = tool === "pen" && points.length > 0 && !this.#state?.paused;
    const stroke = this.#open.get(pen) ?? (isKept && this.#begin(pen));
    if (!stroke) return this.#connection.send(command);
    stroke.rows.push(...points);
    stroke.isOpen = !(up || cancel);
    if (stroke.isSent) this.#connection.send(up ? { ...command, id: stroke.id } : command);
    if (!stroke.isOpen) this.#open.delete(pen);
    if (cancel) this.#forget(stroke);
    else if (!stroke.isSent || this.#connection.isQuiet) this.#show(stroke);
    if (up) this.#sendLate();
  }

  /** Takes every message, before the page does. */
  apply(message) {
    const { type, id } = message;
    if (type === "hello") this.#beginSnapshot();
    else if (type === "stroke") this.#recognise(message);
    else if (type === "synced") this.#endSnapshot(message.count);
    else if (this.#strokes.has(id)) this.#forget(this.#strokes.get(id)); // `ok` or `error`
  }

  /** `hello`, and each `status` over it. */
  follow(state) {
    this.#hasRestarted ||= Boolean(this.#state) && state.run !== this.#state.run;
    this.#state = state;
    for (const stroke of this.#strokes.values()) {
      // What is on its way lands on the page that is open when it comes.
      if (stroke.isSent) stroke.page = state.page.id;
      // An exhibit's page never returns, and its next visitor starts clean.
      else if (state.exhibit && stroke.page !== state.page.id) this.#forget(stroke);
    }
    this.#sendLate();
  }

  noteLoss() {
    this.#isSynced = false;
    for (const stroke of this.#strokes.values()) {
      stroke.isSent = false;
      this.#show(stroke);
    }
  }

  get #unsent() {
    return [...this.#strokes.values()].filter(({ isSent }) => !isSent);
  }

  #begin(pen) {
    const id = `stroke-${++this.#count}`;
    const stroke = { id, page: this.#state?.page.id, rows: [], isSent: this.#connection.isOpen };
    this.#strokes.set(id, stroke);
    this.#open.set(pen, stroke);
    return stroke;
  }

  #beginSnapshot() {
    this.#isSynced = false;
    for (const stroke of this.#unsent) stroke.found = null;
  }

  /** The daemon may have got a stroke, or its beginning, though its answer was lost. */
  #recognise({ stroke: id, raw }) {
    for (const stroke of this.#unsent) {
      const isLonger = raw.length > (stroke.found?.length ?? 0);
      if (isLonger && beginsWith(stroke.rows, raw)) stroke.found = { id, length: raw.length };
    }
  }

  #endSnapshot(strokeCount) {
    // A page that had no ink yet does not outlast a restart.
    const isSuccessor = this.#hasRestarted && strokeCount === 0;
    [this.#isSynced, this.#hasRestarted] = [true, false];
    for (const stroke of this.#unsent) {
      if (isSuccessor) stroke.page = this.#state.page.id;
      this.#show(stroke);
    }
    this.#sendLate();
  }

  #sendLate() {
    if (!this.#isSynced || this.#state.paused) return;
    for (const stroke of this.#unsent) {
      const { id, page, rows, found, isOpen } = stroke;
      if (isOpen || page !== this.#state.page.id) continue;
      if (found?.length === rows.length) {
        this.#forget(stroke);
        continue;
      }
      // One row may be an older dot in the same place.
      if (found?.length > 1) this.#connection.send({ type: "erase", strokes: [found.id] });
      for (let first = 0; first < rows.length; first += ROWS_A_COMMAND) {
        this.#connection.send({ type: "pen", pen: LATE_PEN, points: rows.slice(first, first + ROWS_A_COMMAND) });
      }
      this.#connection.send({ type: "pen", pen: LATE_PEN, points: [], up: true, id });
      stroke.isSent = true;
    }
  }

  #show({ id, page, rows }) {
    if (!this.#strokes.has(id) || !this.#state || page !== this.#state.page.id) return;
    const color = this.#state.settings.color.slice(0, 7) + PALE;
    this.#scene.showWet(id, { color, runsWithTail: [rows.map((row) => [...row, PALE_WIDTH_MM])] });
  }

  #forget({ id }) {
    this.#strokes.delete(id);
    this.#scene.remove(id);
  }
}

function beginsWith(rows, raw) {
  const isSame = (row, [x, y, t]) =>
    Math.max(...[row[X] - x, row[Y] - y, row[T] - rows[0][T] - t].map(Math.abs)) < CLOSE_ENOUGH;
  return raw.length <= rows.length && raw.every((row, index) => isSame(rows[index], row));
}
