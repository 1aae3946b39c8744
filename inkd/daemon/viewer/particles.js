// Draws `particles` frames, whose layout docs/particles.md gives. It belongs beneath the writing.
//
// Each particle is a soft dab, drawn out along its heading and blended straight into pixels:
// thousands of canvas calls a frame would cost more.

import { channelsOf } from "./colors.js";
import { mixRows as mix } from "./rows.js";

const PARTICLE_BYTES = 8;
const MOST_PIXELS = 2.5e6; // a wash needs no more, however dense the screen
const LEAST_RADIUS_PX = 0.75; // a finer dab is drawn this wide, and fainter
const MOST_RADIUS_PX = 20;
const STREAK = 4.5; // length over width of the finest dabs; broad ones are round
const FINE_MM = 0.25;
const MOST_OPAQUE = 140; // of 255: the writing is always the stronger
// Wet ink shares this thread. Slow frames lower the resolution, and none is drawn past the limit.
const AFFORDABLE_MS = 4;
const LIMIT_MS = 7;
const SLOW_FRAMES = 4;
const COARSER = 0.75;
const COARSEST = 4;
const STALE_MS = 1000; // a frame that nothing follows is not left hanging

// Thin ink shows its undertone on paper. On a board it is chalk dust, and dark ink is white.
const onPaper = (rgb, brightness) => mix(rgb, mix(rgb, [90, 150, 215], 0.6), brightness);
const THEMES = {
  paper: onPaper,
  transparent: onPaper,
  chalkboard: (rgb, brightness) =>
    mix(rgb, [255, 253, 240], Math.max(...rgb) < 80 ? 0.8 + 0.2 * brightness : 0.4 + 0.3 * brightness),
};

export class ParticleLayer {
  #canvas;
  #context;
  #view;
  #theme = THEMES.paper;
  #frame = null;
  #image = null;
  #drawn = null; // the box of pixels that are not blank
  #isRequested = false;
  #staleTimer;
  #coarseness = 0;
  #slowFrames = 0;

  constructor({ canvas, view }) {
    this.#canvas = canvas;
    this.#context = canvas.getContext("2d");
    this.#view = view;
  }

  show(message) {
    this.#frame = message?.count ? message : null;
    clearTimeout(this.#staleTimer);
    if (this.#frame) this.#staleTimer = setTimeout(() => this.clear(), STALE_MS);
    if (!this.#isRequested && (this.#frame || this.#drawn)) {
      this.#isRequested = true;
      requestAnimationFrame(() => this.#draw());
    }
  }

  clear() {
    this.show(null);
  }

  setTheme(name) {
    this.#theme = THEMES[name];
  }

  #draw() {
    this.#isRequested = false;
    const scale = this.#fit();
    const image = this.#image;
    const old = this.#drawn;
    for (let y = old?.top; y < old?.bottom; y++) {
      image.data.fill(0, 4 * (y * image.width + old.left), 4 * (y * image.width + old.right));
    }
    const beganMs = performance.now();
    this.#drawn = this.#frame && this.#paint(this.#frame, scale, beganMs + LIMIT_MS);
    this.#pace(performance.now() - beganMs);
    const boxes = [old, this.#drawn].filter(Boolean);
    if (!boxes.length) return;
    const [left, top] = ["left", "top"].map((side) => Math.min(...boxes.map((box) => box[side])));
    const [right, bottom] = ["right", "bottom"].map((side) => Math.max(...boxes.map((box) => box[side])));
    this.#context.putImageData(image, 0, 0, left, top, right - left, bottom - top);
  }

  #pace(tookMs) {
    this.#slowFrames = tookMs > AFFORDABLE_MS ? this.#slowFrames + 1 : 0;
    if (!this.#frame) this.#coarseness = Math.max(this.#coarseness - 1, 0);
    if (this.#slowFrames < SLOW_FRAMES) return;
    this.#slowFrames = 0;
    this.#coarseness = Math.min(this.#coarseness + 1, COARSEST);
  }

  /** Sizes the canvas to the window, and returns its pixels to a millimetre. */
  #fit() {
    const { widthPx, heightPx, pxPerMm } = this.#view;
    const finest = Math.min(devicePixelRatio, Math.sqrt(MOST_PIXELS / (widthPx * heightPx)));
    const density = finest * COARSER ** this.#coarseness;
    const [width, height] = [widthPx, heightPx].map((side) => Math.max(Math.round(side * density), 1));
    if (this.#image?.width !== width || this.#image?.height !== height) {
      Object.assign(this.#canvas, { width, height });
      this.#image = new ImageData(width, height);
      this.#drawn = null;
    }
    return pxPerMm * density;
  }

  /** Returns the box of pixels that it touched, if any. */
  #paint({ origin, unit, colors, data }, scale, untilMs) {
    const bytes = atob(data);
    const inks = colors.map((color) => {
      const [red, green, blue] = channelsOf(color);
      return Array.from({ length: 8 }, (_, level) => this.#theme([red, green, blue], level / 7));
    });
    const alphas = colors.map((color) => channelsOf(color)[3] / 255);
    const { left, top } = this.#view.visible;
    const box = { left: Infinity, top: Infinity, right: 0, bottom: 0 };
    for (let at = 0; at < bytes.length; at += PARTICLE_BYTES) {
      if (at && at % (1024 * PARTICLE_BYTES) === 0 && performance.now() > untilMs) break;
      const byte = (offset) => bytes.charCodeAt(at + offset);
      const x = (origin[0] + unit * (byte(0) + 256 * byte(1)) - left) * scale;
      const y = (origin[1] + unit * (byte(2) + 256 * byte(3)) - top) * scale;
      const radius = ((byte(4) / 64) ** 2 / 2) * scale;
      const color = byte(7) & 7;
      const opacity = (byte(5) / 255) * alphas[color];
      const ink = inks[color][(byte(7) >> 3) & 7];
      dab(this.#image, box, x, y, radius, FINE_MM * scale, (byte(6) & 15) - 7, (byte(6) >> 4) - 7, ink, opacity);
    }
    return box.left < box.right ? box : null;
  }
}

/** Blends a soft ellipse into the image, and grows `box` to hold it. */
function dab({ data, width, height }, box, x, y, radius, streakPx, headingX, headingY, ink, opacity) {
  const across = Math.min(Math.max(radius, LEAST_RADIUS_PX), MOST_RADIUS_PX);
  const along = across + Math.min(across, streakPx) * (STREAK - 1);
  const strength = opacity * Math.min(radius / across, 1);
  const norm = Math.sqrt(headingX * headingX + headingY * headingY);
  const cos = norm ? headingX / norm : 1;
  const sin = norm ? headingY / norm : 0;
  const halfWidth = Math.sqrt((along * cos) ** 2 + (across * sin) ** 2);
  const halfHeight = Math.sqrt((along * sin) ** 2 + (across * cos) ** 2);
  const left = Math.max(Math.round(x - halfWidth), 0);
  const right = Math.min(Math.round(x + halfWidth), width);
  const top = Math.max(Math.round(y - halfHeight), 0);
  const bottom = Math.min(Math.round(y + halfHeight), height);
  if (left >= right || top >= bottom) return;
  box.left = Math.min(box.left, left);
  box.right = Math.max(box.right, right);
  box.top = Math.min(box.top, top);
  box.bottom = Math.max(box.bottom, bottom);

  const red = ink[0];
  const green = ink[1];
  const blue = ink[2];
  const ux = cos / along;
  const uy = sin / along;
  const vx = -sin / across;
  const vy = cos / across;
  for (let row = top; row < bottom; row++) {
    const dy = row + 0.5 - y;
    for (let column = left, at = 4 * (row * width + left); column < right; column++, at += 4) {
      const dx = column + 0.5 - x;
      const u = dx * ux + dy * uy;
      const v = dx * vx + dy * vy;
      const inside = 1 - u * u - v * v;
      if (inside <= 0) continue;
      const had = data[at + 3];
      const gained = strength * inside * inside * (MOST_OPAQUE - had);
      if (gained < 0.5) continue;
      const share = gained / (had + gained);
      data[at] += share * (red - data[at]);
      data[at + 1] += share * (green - data[at + 1]);
      data[at + 2] += share * (blue - data[at + 2]);
      data[at + 3] = had + gained;
    }
  }
}
