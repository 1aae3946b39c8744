// Turns rows into the shape that a round nib of changing width leaves behind.
// The shape is filled once, so that translucent ink shows no beads where it overlaps itself.

import { T, WIDTH, X, Y, mixRows } from "./rows.js";

const CLOSEST_MM = 0.04; // nearer rows add only noise to the direction
const CORNER_RAD = 1.2; // a sharper turn between rows was meant, and is not rounded off
const FLATNESS_MM = 0.005; // how far a straight piece may lie from the curve it stands for
const MAX_PIECES = 24;
const ROUND_JOIN_RAD = 0.4;

/** One Path2D, in mm, for results of `curveThrough`. */
export function outline(curves) {
  const path = new Path2D();
  for (const curve of curves) traceLine(path, curve);
  return path;
}

/** The furthest that `curveThrough` can stray from `rows`. */
export function reachOfCurve(rows) {
  let longest = 0;
  for (let i = 1; i < rows.length; i++) longest = Math.max(longest, distance(rows[i - 1], rows[i]));
  return ((longest + CLOSEST_MM) * CORNER_RAD) / 4;
}

function withoutRepeats(rows) {
  const kept = [rows[0]];
  for (const row of rows) {
    const last = kept.at(-1);
    if (distance(last, row) >= CLOSEST_MM) kept.push(row);
    // A pen that presses harder on one spot makes a bigger dot, and a brush that waits a wetter one.
    else
      kept[kept.length - 1] = last.with(WIDTH, Math.max(last[WIDTH], row[WIDTH])).with(T, row[T]);
  }
  return kept;
}

/** Adds rows along a cubic where they are too sparse to look curved, as a fast mouse's are. */
export function curveThrough(run) {
  const rows = withoutRepeats(run);
  const curve = [rows[0]];
  for (let i = 0; i + 1 < rows.length; i++) {
    const [before, from, to, after] = [rows[i - 1], rows[i], rows[i + 1], rows[i + 2]];
    const chord = heading(from, to);
    const bendTowards = (neighbour, tangent) =>
      Math.abs(turn(chord, neighbour)) < CORNER_RAD ? turn(chord, tangent) : 0;
    const leave = before ? bendTowards(heading(before, from), heading(before, to)) : 0;
    const arrive = after ? bendTowards(heading(to, after), heading(from, after)) : 0;
    const bulge = (distance(from, to) * (Math.abs(leave) + Math.abs(arrive))) / 8;
    const pieces = Math.min(Math.ceil(Math.sqrt(bulge / FLATNESS_MM)), MAX_PIECES);
    for (let piece = 1; piece < pieces; piece++) {
      const share = piece / pieces;
      const aside = share * (1 - share) * ((1 - share) * leave - share * arrive);
      const row = mixRows(from, to, share);
      row[X] -= aside * (to[Y] - from[Y]);
      row[Y] += aside * (to[X] - from[X]);
      curve.push(row);
    }
    curve.push(to);
  }
  return curve;
}

/** Cuts the line into ribbons wherever an edge would kink, or fold over and leave a hole. */
function traceLine(path, rows) {
  const headings = rows.slice(1).map((row, i) => heading(rows[i], row));
  let ribbon = [{ row: rows[0], angle: headings[0] ?? 0 }];
  for (let i = 1; i < headings.length; i++) {
    const row = rows[i];
    const bend = turn(headings[i - 1], headings[i]);
    const room = Math.min(distance(rows[i - 1], row), distance(row, rows[i + 1]));
    if (Math.abs(bend) > Math.min(ROUND_JOIN_RAD, (2 * room) / row[WIDTH])) {
      traceRibbon(path, [...ribbon, { row, angle: headings[i - 1] }]);
      ribbon = [{ row, angle: headings[i] }];
    } else {
      ribbon.push({ row, angle: headings[i - 1] + bend / 2 });
    }
  }
  traceRibbon(path, [...ribbon, { row: rows.at(-1), angle: headings.at(-1) ?? 0 }]);
}

/** Out along one edge, round the end, back along the other edge and round the start. */
function traceRibbon(path, ribbon) {
  const edge = ({ row, angle }, side) => [
    row[X] + (side * row[WIDTH] * Math.sin(angle)) / 2,
    row[Y] - (side * row[WIDTH] * Math.cos(angle)) / 2,
  ];
  const cap = ({ row, angle }, side) => {
    const from = angle - (side * Math.PI) / 2;
    path.arc(row[X], row[Y], row[WIDTH] / 2, from, from + Math.PI);
  };
  path.moveTo(...edge(ribbon[0], 1));
  for (let i = 1; i < ribbon.length - 1; i++) path.lineTo(...edge(ribbon[i], 1));
  cap(ribbon.at(-1), 1);
  for (let i = ribbon.length - 2; i > 0; i--) path.lineTo(...edge(ribbon[i], -1));
  cap(ribbon[0], -1);
}

export function distance(from, to) {
  return Math.sqrt((to[X] - from[X]) ** 2 + (to[Y] - from[Y]) ** 2);
}

function heading(from, to) {
  return Math.atan2(to[Y] - from[Y], to[X] - from[X]);
}

function turn(fromRad, toRad) {
  const angle = toRad - fromRad;
  return angle - 2 * Math.PI * Math.round(angle / (2 * Math.PI));
}
