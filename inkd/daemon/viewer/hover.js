// A ring for each pen that is near its tablet.

export class HoverCursors {
  #cursors = new Map(); // pen -> { element, x, y }
  #container;
  #view;

  constructor(container, view) {
    this.#container = container;
    this.#view = view;
  }

  show({ pen, x, y, tool, near }) {
    if (!near) return this.hide(pen);
    const element =
      this.#cursors.get(pen)?.element ?? this.#container.appendChild(document.createElement("div"));
    element.className = tool === "eraser" ? "hover eraser" : "hover";
    this.#cursors.set(pen, { element, x, y });
    this.layOut();
  }

  hide(pen) {
    this.#cursors.get(pen)?.element.remove();
    this.#cursors.delete(pen);
  }

  clear() {
    for (const pen of this.#cursors.keys()) this.hide(pen);
  }

  layOut() {
    for (const { element, x, y } of this.#cursors.values()) {
      const [xPx, yPx] = this.#view.toPx(x, y);
      element.style.translate = `${xPx}px ${yPx}px`;
    }
  }
}
