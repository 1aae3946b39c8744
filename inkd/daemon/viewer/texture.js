// Brush ink on one cell of pixels: hairs that run dry, a darker rim, and ink creeping along fibres.
// The model and its numbers are those of inkd/brush/texture.py, so that screen and picture agree.

import { CELL_PX, noise, paperAt, ramp } from "./grain.js";

export const BLEED_WIDTHS = 0.2;
export const ROUGH_MM = 0.16; // the most that the paper moves an edge

// For each pixel: its depth within the stroke, the stroke's radius and wetness there, and what the
// hairs left.
const [depths, radii, wets, inks] = Array.from({ length: 4 }, () => new Float32Array(CELL_PX ** 2));

/** How much ink each pixel of `cell` gets, from 0 to 255. Each of `marks` starts a piece. */
export function inkCell(cell, pxPerMm, marks, brush, seed) {
  const paper = paperAt(cell, pxPerMm);
  depths.fill(-Infinity);
  inks.fill(0);
  for (const mark of marks) sweep(cell.box, pxPerMm, paper, mark, brush, seed);
  return soak(pxPerMm, paper, brush);
}

/** How well stocked the hair is at `across`, from -1 to 1. Those finer than a pixel blend. */
function hairs(across, along, seed, pixel) {
  const at = across + 0.12 * (noise(along / 7 + seed, 2 * across) - 0.5) + seed;
  const tufts = noise(2.6 * at, along / 26 + seed) - 0.5;
  const locks = noise(8 * at, along / 13 + 90) - 0.5;
  const single = noise(23 * at, along / 6 + 170) - 0.5;
  return 0.5 + 0.5 * tufts + 0.5 * locks + 0.42 * single * ramp(1.5 - 15 * pixel);
}

/** Adds the piece of the stroke from mark `from` to the next. */
function sweep(box, pxPerMm, paper, from, brush, seed) {
  const to = from.next ?? from;
  const onward = to.next ?? to;
  const pixel = 1 / pxPerMm;
  const length = Math.max(Math.hypot(to.x - from.x, to.y - from.y), 1e-9);
  const ux = length > 1e-9 ? (to.x - from.x) / length : 1;
  const uy = (to.y - from.y) / length;
  const growth = to.radius - from.radius;
  const slope = Math.min(Math.max(growth / length, -0.999), 0.999);
  const perLength = 1 / length;
  const lean = slope / Math.sqrt(1 - slope * slope);
  const sharpness = Math.min(9, 4 + pxPerMm / 3);
  const spread = 2 * BLEED_WIDTHS * brush.bleed;
  const reach = Math.max(from.radius, to.radius) * (1 + spread) + ROUGH_MM + pixel;
  const top = Math.max(Math.floor((Math.min(from.y, to.y) - reach) * pxPerMm) - box.top, 0);
  const left = Math.max(Math.floor((Math.min(from.x, to.x) - reach) * pxPerMm) - box.left, 0);
  const bottom = Math.min(Math.ceil((Math.max(from.y, to.y) + reach) * pxPerMm) - box.top, CELL_PX);
  const right = Math.min(Math.ceil((Math.max(from.x, to.x) + reach) * pxPerMm) - box.left, CELL_PX);

  for (let row = top; row < bottom; row++) {
    const y = (box.top + row + 0.5) * pixel;
    for (let column = left; column < right; column++) {
      const x = (box.left + column + 0.5) * pixel;
      const at = row * CELL_PX + column;
      const ahead = (x - from.x) * ux + (y - from.y) * uy;
      let aside = (x - from.x) * uy - (y - from.y) * ux;
      const nearest = ramp((ahead + lean * Math.abs(aside)) * perLength);
      const radius = from.radius + nearest * growth;
      const beyond = ahead - nearest * length;
      const depth = radius - Math.sqrt(beyond * beyond + aside * aside);
      if (depth < -spread * radius - ROUGH_MM - pixel) continue;
      if (depth > depths[at]) {
        depths[at] = depth;
        radii[at] = radius;
        wets[at] = from.wet + nearest * (to.wet - from.wet);
      }

      // Only the piece abreast of a pixel inks it: its neighbours' round ends would fill streaks in.
      if (inks[at] === 2 || (ahead < 0 && from.along > 0)) continue;
      const isPast = ahead > length;
      if (isPast && (x - to.x) * (onward.x - to.x) + (y - to.y) * (onward.y - to.y) > 0) continue;
      const isJoint = isPast && onward !== to;
      if (isJoint) aside = Math.sign(aside) * Math.sqrt(aside * aside + (ahead - length) ** 2);
      const share = ramp(ahead / length);
      const half = from.radius + share * growth;
      const across = aside / (half + pixel);
      const dry = from.dry + share * (to.dry - from.dry);
      let ink = 1;
      if (dry > 0) {
        const along = from.along + (isJoint ? length : ahead);
        const stock = hairs(across, along, seed, pixel / (half + pixel)) + 0.2 * paper.tooth[at];
        // The outer hairs go first, and a thin line keeps together.
        const need = dry * (0.72 + 0.3 * Math.min(across * across, 1)) * ramp(0.45 + half);
        ink = Math.max(ramp(0.5 + (stock - need + 0.03) * sharpness), 1 - 8 * dry);
      }
      // Off the side of this piece, ink counts only if no other piece passes over.
      inks[at] = Math.max(inks[at], Math.abs(across) < 1 ? 1 + ink : ink / 2 + 0.25);
    }
  }
}

function soak(pxPerMm, paper, { bleed, edge }) {
  const alphas = new Uint8ClampedArray(CELL_PX ** 2);
  for (let at = 0; at < alphas.length; at++) {
    if (depths[at] === -Infinity) continue;
    const radius = radii[at];
    const wet = wets[at];
    const ink = inks[at] >= 1 ? inks[at] - 1 : inks[at] > 0 ? 2 * inks[at] - 0.5 : 1;
    let depth = depths[at] + Math.min(radius, 1) * paper.rough[at];
    const creep = bleed * 2 * BLEED_WIDTHS * radius * wet * Math.sqrt(wet);
    let halo = 0;
    if (creep > 0 && depth < creep) {
      depth += creep * 0.2 * paper.fibre[at];
      const front = creep * paper.thirst[at];
      halo = ramp((depth + front) * pxPerMm) * ramp(1 + (0.45 * depth) / (front + 1e-6));
      halo *= (0.36 + 0.3 * paper.fibre[at]) * ramp(creep * pxPerMm);
    }
    const covered = ramp(Math.min(depth * pxPerMm + 0.5, 2 * radius * pxPerMm));
    // Pigment is carried to the rim as the water dries, and lies deep where the brush rested.
    const inland = depth > 0 ? 1 - Math.exp(-depth / 0.4) : 0;
    const tone = 1 - 0.25 * edge * inland * ramp(1.55 - 1.4 * wet + 0.6 * paper.cloud[at]);
    alphas[at] = 255 * ink * (covered * tone + (1 - covered) * halo);
  }
  return alphas;
}
