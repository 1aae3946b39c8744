// Writes a `replay` message's strokes on a canvas of their own, at their own pace.

import { curveThrough, outline } from "./outline.js";
import { T, mixRows, strokesOf } from "./rows.js";

const GLYPH_PX = 128;
const LEAD_S = 0.3; // for the picture to fade first

export class Replay {
  #canvas;
  #onStroke;
  #frame = null;

  /** `onStroke` is told which of how many is being written, and of one more at the end. */
  constructor(canvas, onStroke) {
    this.#canvas = canvas;
    this.#onStroke = onStroke;
  }

  get isPlaying() {
    return this.#frame !== null;
  }

  play({ points, counts, starts }) {
    this.clear();
    const strokes = strokesOf(points, counts);
    const beganMs = performance.now();
    const advance = () => {
      const nowS = (performance.now() - beganMs) / 1000 - LEAD_S;
      const begun = strokes.filter((_, i) => starts[i] <= nowS);
      const isOver = nowS > starts.at(-1) + points.at(-1)[T];
      this.#draw(
        begun.map((rows, i) => writtenBy(rows, nowS - starts[i])),
        isOver,
      );
      this.#onStroke(Math.max(begun.length, 1) + isOver, strokes.length);
      this.#frame = isOver ? null : requestAnimationFrame(advance);
    };
    advance();
  }

  clear() {
    cancelAnimationFrame(this.#frame);
    this.#frame = null;
    this.#canvas.width = 0;
  }

  #draw(strokes, isOver) {
    const canvas = this.#canvas;
    canvas.width = canvas.height = Math.round(canvas.clientWidth * devicePixelRatio);
    const context = canvas.getContext("2d");
    const style = getComputedStyle(canvas);
    context.scale(canvas.width / GLYPH_PX, canvas.width / GLYPH_PX);
    for (const rows of strokes) {
      const isWet = rows === strokes.at(-1) && !isOver;
      context.fillStyle = isWet ? style.getPropertyValue("--vermilion") : style.color;
      context.fill(outline([curveThrough(rows)]));
    }
  }
}

function writtenBy(rows, timeS) {
  const next = rows.findIndex((row) => row[T] > timeS);
  if (next < 1) return rows;
  const [from, to] = [rows[next - 1], rows[next]];
  return [...rows.slice(0, next), mixRows(from, to, (timeS - from[T]) / (to[T] - from[T]))];
}
