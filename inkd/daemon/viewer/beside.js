// The room beside the page, and what its panels share.

const STILL_MS = 2000;
const ORDER = ["robot", "lesson", "restyled", "scripts", "matches"];

export const SCRIPTS = new Map([
  ["seal", "Seal script"],
  ["clerical", "Clerical script"],
  ["cursive", "Cursive script"],
  ["running", "Running script"],
  ["regular", "Regular script"],
]);

/** Making room moves the paper, which must not happen while this tab's pad writes a character. */
export class Beside {
  #aside;
  #inkedMs = -Infinity;
  #leaving = new Set();
  #timer;

  constructor(aside) {
    this.#aside = aside;
  }

  notePad() {
    this.#inkedMs = performance.now();
  }

  add(panel, { atOnce = false } = {}) {
    const panels = [...this.#aside.children];
    if (atOnce) this.#inkedMs = -Infinity;
    if (panels.length === 0) this.#aside.classList.add("floating");
    if (!panel.isConnected) this.#aside.insertBefore(panel, panels.find((other) => rank(other) > rank(panel)) ?? null);
    this.#leaving.delete(panel);
    this.#arrangeWhenStill();
  }

  remove(panel) {
    panel.remove();
    this.#arrangeWhenStill();
  }

  removeWhenStill(panel) {
    this.#leaving.add(panel);
    this.#arrangeWhenStill();
  }

  #arrangeWhenStill() {
    clearTimeout(this.#timer);
    const waitMs = this.#inkedMs + STILL_MS - performance.now();
    if (waitMs > 0) {
      this.#timer = setTimeout(() => this.#arrangeWhenStill(), waitMs);
      return;
    }
    for (const panel of this.#leaving) panel.remove();
    this.#leaving.clear();
    // A bare panel is only a note, and is not worth the room.
    this.#aside.classList.toggle("floating", !this.#aside.querySelector(".panel:not(.bare)"));
    const isCrowded = this.#aside.querySelector(".restyled + .scripts + .matches:not(.bare)");
    this.#aside.classList.toggle("crowded", Boolean(isCrowded) && !this.#aside.querySelector(".lesson"));
  }
}

const rank = (panel) => ORDER.findIndex((name) => panel.classList.contains(name));
