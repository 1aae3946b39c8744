// Eases one shape of a stroke into another, which may have a different number of rows.

import { T, mixRows } from "./rows.js";

export const DURATION_MS = 220;
const TIE_S = 1e-6; // rows that share a time are spread over this much, by their index

export class Morph {
  #from;
  #to;
  #startedMs;

  constructor(from, to, startedMs) {
    const byTime = hasDuration(from) && hasDuration(to);
    const [fromKeys, toKeys] = [from, to].map(byTime ? timesOf : indexSharesOf);
    // With the keys of both, neither the first frame nor the last loses a corner.
    const keys = [...new Set([...fromKeys, ...toKeys])].sort((a, b) => a - b);
    this.#from = resample(from, fromKeys, keys);
    this.#to = resample(to, toKeys, keys);
    this.#startedMs = startedMs;
  }

  isOver(nowMs) {
    return nowMs - this.#startedMs >= DURATION_MS;
  }

  rowsAt(nowMs) {
    const share = ease((nowMs - this.#startedMs) / DURATION_MS);
    return this.#from.map((row, i) => mixRows(row, this.#to[i], share));
  }
}

/** Starts and ends gently. */
export function ease(progress) {
  const share = Math.min(Math.max(progress, 0), 1);
  return share * share * (3 - 2 * share);
}

function hasDuration(rows) {
  return rows.at(-1)[T] > rows[0][T];
}

function indexSharesOf(rows) {
  return rows.map((_, i) => i / Math.max(rows.length - 1, 1));
}

function timesOf(rows) {
  const times = [];
  while (times.length < rows.length) {
    const first = times.length;
    const time = rows[first][T];
    let count = 1;
    while (rows[first + count]?.[T] <= time) count++;
    for (let i = 0; i < count; i++) times.push(time + (TIE_S * i) / count);
  }
  return times;
}

function resample(rows, rowKeys, keys) {
  let i = 0;
  return keys.map((key) => {
    while (rowKeys[i + 1] <= key) i++;
    if (i === rows.length - 1 || key <= rowKeys[i]) return rows[i];
    return mixRows(rows[i], rows[i + 1], (key - rowKeys[i]) / (rowKeys[i + 1] - rowKeys[i]));
  });
}
