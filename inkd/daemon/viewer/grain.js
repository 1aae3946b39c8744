// Seeded noise, and the paper made of it. Its grain belongs to the page, so ink never shimmers.

export const CELL_PX = 32;
const FIBRE_WAYS = Array.from({ length: 7 }, (_, way) => (way * Math.PI) / 7).map((angle) => [
  Math.cos(angle),
  Math.sin(angle),
]);
const MOST_PATCHES = 512; // 10 MB

const chance = new Float32Array(256 * 256);
for (let i = 0, state = 1; i < chance.length; i++) {
  state = (state * 48271) % 0x7fffffff;
  chance[i] = state / 0x7fffffff;
}

/** Smooth, from 0 to 1, with features about 1 apart. */
export function noise(x, y) {
  const column = Math.floor(x);
  const row = Math.floor(y);
  const u = (x - column) ** 2 * (3 - 2 * (x - column));
  const v = (y - row) ** 2 * (3 - 2 * (y - row));
  const left = column & 255;
  const right = (column + 1) & 255;
  const above = (row & 255) << 8;
  const below = ((row + 1) & 255) << 8;
  const upper = chance[above + left] + u * (chance[above + right] - chance[above + left]);
  const lower = chance[below + left] + u * (chance[below + right] - chance[below + left]);
  return upper + v * (lower - upper);
}

export function ramp(value) {
  return value < 0 ? 0 : value > 1 ? 1 : value;
}

/** Near 1 on a fibre: short threads that lie every way. */
function fibres(x, y) {
  let most = 0;
  for (let way = 0; way < FIBRE_WAYS.length; way++) {
    const cos = FIBRE_WAYS[way][0];
    const sin = FIBRE_WAYS[way][1];
    most = Math.max(most, noise(1.5 * (x * cos + y * sin) + 31 * way, 11 * (y * cos - x * sin)));
  }
  return ramp((most - 0.68) / 0.32) ** 2;
}

const patches = new Map();

/** The paper under one cell of pixels, row by row. */
export function paperAt({ key, box }, pxPerMm) {
  const name = `${key} ${pxPerMm}`;
  if (!patches.has(name)) {
    if (patches.size === MOST_PATCHES) patches.delete(patches.keys().next().value);
    patches.set(name, makePaper(box, pxPerMm));
  }
  return patches.get(name);
}

function makePaper({ left, top }, pxPerMm) {
  const field = () => new Float32Array(CELL_PX ** 2);
  const paper = { rough: field(), thirst: field(), fibre: field(), cloud: field(), tooth: field() };
  for (let at = 0; at < CELL_PX ** 2; at++) {
    const x = (left + (at % CELL_PX) + 0.5) / pxPerMm;
    const y = (top + Math.floor(at / CELL_PX) + 0.5) / pxPerMm;
    const waves = noise(0.55 * x + 7, 0.55 * y) - 0.5;
    const ripples = noise(2.2 * x, 2.2 * y + 50) - 0.5;
    const grain = noise(7 * x + 99, 7 * y) - 0.5;
    paper.rough[at] = 0.16 * waves + 0.1 * ripples + 0.06 * grain;
    const fibre = fibres(x + 0.2 * ripples, y + 0.08 * grain);
    paper.fibre[at] = 0.25 + (fibre - 0.25) * ramp(pxPerMm / 16); // finer than a pixel, they blend
    paper.thirst[at] = Math.max(0.55 + 0.7 * waves + 0.4 * ripples + 0.3 * paper.fibre[at], 0);
    paper.cloud[at] = noise(0.3 * x, 0.3 * y + 120) + 0.25 * ripples + 0.2 * grain - 0.5;
    paper.tooth[at] = noise(5.5 * x, 5.5 * y) - 0.5;
  }
  return paper;
}
