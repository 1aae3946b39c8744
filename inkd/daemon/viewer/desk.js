// The window onto the paper: its size, the sheet behind the ink, and the ways to scroll.

const LINE_PX = 40;
const OVERHANG_PX = 50; // the sheet's element is cut off this far outside the window

export class Desk {
  #view;
  #paper;
  #scrollbars;

  constructor({ element, paper, scrollX, scrollY, view }) {
    this.#view = view;
    this.#paper = paper;
    this.#scrollbars = [
      [scrollX, view.x],
      [scrollY, view.y],
    ];

    const measure = () => {
      const { width, height } = element.getBoundingClientRect();
      view.resize(width, height);
    };
    measure();
    new ResizeObserver(measure).observe(element);
    onDensityChange(measure);

    element.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    addEventListener("keydown", (event) => this.#onKey(event));
    scrollX.addEventListener("input", () => view.scrollTo(scrollX.valueAsNumber, view.y.start));
    scrollY.addEventListener("input", () => view.scrollTo(view.x.start, scrollY.valueAsNumber));
  }

  layOut() {
    const { x, y, widthPx, heightPx, pxPerMm } = this.#view;
    const [left, top] = this.#view.toPx(x.paperStart, y.paperStart);
    const [right, bottom] = this.#view.toPx(x.paperEnd, y.paperEnd);
    this.#paper.style.inset = [top, widthPx - right, heightPx - bottom, left]
      .map((gapPx) => `${Math.max(gapPx, -OVERHANG_PX)}px`)
      .join(" ");
    for (const [scrollbar, { min, max, start }] of this.#scrollbars) {
      Object.assign(scrollbar, { min, max, value: start, hidden: (max - min) * pxPerMm < 1 });
    }
  }

  #onWheel(event) {
    if (event.ctrlKey) return; // the browser's zoom
    event.preventDefault();
    const unitPx = [1, LINE_PX, this.#view.heightPx][event.deltaMode];
    const [across, down] = [event.deltaX * unitPx, event.deltaY * unitPx];
    if (event.shiftKey && across === 0) this.#scrollBy(down, 0);
    else this.#scrollBy(across, down);
  }

  #onKey(event) {
    if (event.target instanceof HTMLInputElement || event.target.closest("[popover]")) return;
    if (event.altKey || event.ctrlKey || event.shiftKey) return;
    const screenPx = this.#view.heightPx - 2 * LINE_PX;
    const step = {
      ArrowLeft: [-LINE_PX, 0],
      ArrowRight: [LINE_PX, 0],
      ArrowUp: [0, -LINE_PX],
      ArrowDown: [0, LINE_PX],
      PageUp: [0, -screenPx],
      PageDown: [0, screenPx],
      Home: [0, -Infinity],
      End: [0, Infinity],
    }[event.key];
    if (step) this.#scrollBy(...step);
  }

  #scrollBy(acrossPx, downPx) {
    this.#view.scrollTo(...this.#view.toMm(acrossPx, downPx));
  }
}

/** Moving the window to another screen changes the pixel density without any resize. */
function onDensityChange(callback) {
  const changed = () => {
    callback();
    onDensityChange(callback);
  };
  matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", changed, {
    once: true,
  });
}
