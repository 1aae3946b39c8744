// The built-in arm from above, and the marks that its brush has left. Lengths are the paper's mm.

import { token } from "./access.js";
import { make } from "./dom.js";
import { say } from "./words.js";

const POLL_MS = 60;
const INK_WIDTH_PX = 2400;
const CLOSE_UP_MM = 70;
const EASING_MS = 45;
// Shares of the paper's longer side: the table round it, and below it where the arm stands.
const MARGIN = 0.04;
const APRON = 0.15;
const LIFTED_MM = 3;
const PARKED_MM = 10; // from its last mark

export class SimArm {
  #ink = make("canvas");
  #paper = make("canvas", "sheet");
  #limbs = make("canvas");
  #closeUp = make("canvas", "close-up");
  #scene = make("div", "table", this.#paper, this.#limbs);
  element = make("div", "sim", this.#scene, this.#closeUp);
  #centre = null;
  #sheet = null;
  #next = "";
  #size = [297, 210];
  #lastMark = null;
  #latest = null; // the box round the latest marks that fit the close-up
  #target = null;
  #tip = null;
  #state = null;
  #isAsking = false;
  #isStale = false;
  #drawnMs = null;

  constructor() {
    Object.assign(this.element, { role: "img", ariaLabel: say("The simulated arm and its paper") });
    new ResizeObserver(() => this.#animate()).observe(this.element);
  }

  /** It asks once for each status, and goes on asking while the arm draws. */
  follow(state, isShown) {
    this.element.hidden = !isShown;
    this.#state = state;
    this.#isStale = Boolean(state) && !["starting", "unknown"].includes(state);
    if (!this.#isAsking) this.#keepAsking();
  }

  async #keepAsking() {
    this.#isAsking = true;
    while (this.#isStale || this.#state === "drawing") {
      this.#isStale = false;
      const query = new URLSearchParams({ after: this.#next, token });
      const paper = await fetch(`/robot/paper?${query}`).then((answer) => answer.json()).catch(() => null);
      if (paper?.marks) this.#show(paper);
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
    this.#isAsking = false;
  }

  #show({ sheet, next, size, marks, arm }) {
    if (sheet !== this.#sheet) this.#newSheet(sheet, size);
    const context = this.#ink.getContext("2d");
    for (const mark of marks) {
      const [x, y, width, isJoined] = mark;
      const [fromX, fromY] = (isJoined && this.#lastMark) || mark;
      context.lineWidth = Math.max(width, 0.2);
      context.beginPath();
      context.moveTo(fromX, fromY);
      context.lineTo(x + 1e-3, y);
      context.stroke();
      this.#lastMark = mark;
      const box = [x, y].map((mm, axis) => [mm, ...(this.#latest?.[axis] ?? [])]).map((all) => [Math.min(...all), Math.max(...all)]);
      this.#latest = box.every(([low, high]) => high - low < 0.6 * CLOSE_UP_MM) ? box : [[x, x], [y, y]];
    }
    this.#isStale ||= marks.length > 0;
    this.#next = next;
    this.#target = arm;
    this.#tip ??= arm;
    this.#animate();
  }

  #newSheet(sheet, [width, height]) {
    this.#sheet = sheet;
    this.#latest = null;
    this.#size = [width, height];
    const { left, tableWidth, tableHeight } = this.#table;
    this.#scene.style.aspectRatio = tableWidth / tableHeight;
    Object.assign(this.#paper.style, {
      left: `${(100 * left) / tableWidth}%`,
      top: `${(100 * left) / tableHeight}%`,
      width: `${(100 * width) / tableWidth}%`,
      height: `${(100 * height) / tableHeight}%`,
    });
    const pxPerMm = INK_WIDTH_PX / Math.max(width, height);
    Object.assign(this.#ink, { width: width * pxPerMm, height: height * pxPerMm });
    const context = this.#ink.getContext("2d");
    context.scale(pxPerMm, pxPerMm);
    Object.assign(context, { lineCap: "round", strokeStyle: "#1b1a1c" });
  }

  get #table() {
    const [width, height] = this.#size;
    const side = Math.max(width, height);
    const left = MARGIN * side;
    return { side, left, tableWidth: width + 2 * left, tableHeight: height + left + APRON * side };
  }

  #animate() {
    if (this.#drawnMs !== null || !this.#target) return;
    this.#drawnMs = performance.now();
    requestAnimationFrame(() => {
      const share = 1 - Math.exp((this.#drawnMs - performance.now()) / EASING_MS);
      this.#drawnMs = null;
      this.#tip = this.#tip.map((mm, axis) => mm + share * (this.#target[axis] - mm));
      this.#drawPaper();
      this.#drawArm();
      if (this.#tip.some((mm, axis) => Math.abs(this.#target[axis] - mm) > 0.05)) this.#animate();
    });
  }

  #drawPaper() {
    const [x, y, z] = this.#tip;
    const [width, height] = this.#size;
    const whole = cleared(this.#paper);
    whole.drawImage(this.#ink, 0, 0, this.#paper.width, this.#paper.height);

    // The close-up holds still until the tip nears its edge. Once the arm parks, it shows what was last drawn.
    const near = cleared(this.#closeUp);
    const pxPerMm = this.#closeUp.width / CLOSE_UP_MM;
    if (!pxPerMm) return;
    const sides = [CLOSE_UP_MM, this.#closeUp.height / pxPerMm];
    this.#centre = sides.map((side, axis) => {
      const tip = this.#tip[axis];
      const span = this.#state !== "drawing" && this.#latest?.[axis];
      const isParked = span && Math.hypot(x - this.#lastMark[0], y - this.#lastMark[1]) > PARKED_MM;
      if (isParked) return (span[0] + span[1]) / 2;
      return Math.min(Math.max(this.#centre?.[axis] ?? tip, tip - 0.3 * side), tip + 0.3 * side);
    });
    near.scale(pxPerMm, pxPerMm);
    near.translate(sides[0] / 2 - this.#centre[0], sides[1] / 2 - this.#centre[1]);
    near.fillStyle = "#fffefb";
    near.fillRect(0, 0, width, height);
    near.drawImage(this.#ink, 0, 0, width, height);
    Object.assign(near, { strokeStyle: "#c8402e", lineWidth: 0.3, globalAlpha: z > 0 ? 0.45 : 1 });
    near.arc(x, y, 1 + Math.min(Math.max(z, 0) / LIFTED_MM, 1), 0, 2 * Math.PI);
    near.stroke();
  }

  #drawArm() {
    const { side, left, tableWidth, tableHeight } = this.#table;
    const pxPerMm = (this.#scene.clientWidth * devicePixelRatio) / tableWidth;
    Object.assign(this.#limbs, { width: tableWidth * pxPerMm, height: tableHeight * pxPerMm });
    const context = this.#limbs.getContext("2d");
    context.setTransform(pxPerMm, 0, 0, pxPerMm, left * pxPerMm, left * pxPerMm);
    context.lineCap = "round";
    const unit = side / 100;
    const [x, y, z] = this.#tip;
    // The brush leans towards the viewer's right, so that its tip can be seen.
    const lift = Math.min(Math.max(z, 0) / LIFTED_MM, 1.5) * 1.3 * unit;
    const along = (units) => [x + 0.6 * units * unit, y - lift + 0.8 * units * unit];
    const wrist = along(8.5);
    const base = [this.#size[0] / 2, this.#size[1] + (APRON * side) / 2];
    const elbow = elbowBetween(base, wrist, 0.53 * Math.hypot(...base));

    const bar = (from, to, units, colour, rise = 0) => {
      const shadowPx = rise * unit * pxPerMm;
      Object.assign(context, { lineWidth: units * unit, strokeStyle: colour, shadowColor: rise ? "#0000004d" : "#0000" });
      Object.assign(context, { shadowBlur: 1.5 * shadowPx, shadowOffsetX: shadowPx / 2, shadowOffsetY: shadowPx });
      context.beginPath();
      context.moveTo(...from);
      context.lineTo(to[0] + 1e-3, to[1]);
      context.stroke();
    };
    const joint = (at, units) => {
      bar(at, at, units, "#22335c", 0.4);
      bar(at, at, 0.38 * units, "#dfe3ea");
    };
    bar(base, base, 11.5, "#4a5163", 0.6);
    bar([x, y], [x, y], 1.1, "#00000030");
    for (let step = 0; step < 8; step++) bar(along(step * 0.4), along(3.4), 0.25 + 0.21 * step, "#1b1a1c");
    bar(along(4), along(12.5), 1.7, "#c49a56", 0.6);
    for (const [from, to, units] of [[elbow, wrist, 3.4], [base, elbow, 4.8]]) {
      bar(from, to, units, "#b9c0cc", 1.5);
      bar(from, to, units - 0.7, "#f4f5f8");
      bar(from, to, 0.5, "#d5dae3");
    }
    joint(wrist, 4.2);
    joint(elbow, 6);
    joint(base, 7.6);
  }
}

/** At the size that it is shown: a browser's own scaling would break up thin lines. */
function cleared(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  return Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high" });
}

/** Two equal links, bent outwards as a right arm is. */
function elbowBetween([baseX, baseY], [x, y], link) {
  const angle = Math.atan2(y - baseY, x - baseX) + Math.acos(Math.min(Math.hypot(x - baseX, y - baseY) / (2 * link), 1));
  return [baseX + link * Math.cos(angle), baseY + link * Math.sin(angle)];
}
