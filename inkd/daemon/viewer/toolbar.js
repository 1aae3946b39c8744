// The buttons, the slider and their keys.

const BUTTON_COMMANDS = { undo: "undo", redo: "redo", "new-page": "new_page" };
const KEY_BUTTONS = {
  r: "raw",
  e: "eraser",
  "ctrl+z": "undo",
  "ctrl+shift+z": "redo",
  "ctrl+y": "redo",
  "shift+n": "new-page",
};

export class Toolbar {
  #element;
  #neatness = null; // as the daemon last reported it

  constructor({ element, send, onRaw, onEraser }) {
    this.#element = element;
    makeSwitch(this.#control("raw"), onRaw);
    makeSwitch(this.#control("eraser"), onEraser);
    for (const [id, type] of Object.entries(BUTTON_COMMANDS)) {
      this.#control(id).addEventListener("click", () => send({ type }));
    }
    this.#control("neatness").addEventListener("change", ({ target }) => {
      send({ type: "set", settings: { neatness: target.valueAsNumber } });
    });
    addEventListener("keydown", (event) => this.#onKey(event));
  }

  setConnected(isConnected) {
    for (const id of [...Object.keys(BUTTON_COMMANDS), "neatness"]) {
      this.#control(id).disabled = !isConnected;
    }
    this.#neatness = null;
  }

  showSettings({ neatness }) {
    // A status that only repeats the setting must not pull the slider out of a hand.
    if (neatness === this.#neatness) return;
    this.#control("neatness").value = this.#neatness = neatness;
  }

  #onKey(event) {
    const chord = [
      (event.ctrlKey || event.metaKey) && "ctrl",
      event.altKey && "alt",
      event.shiftKey && "shift",
      event.key.toLowerCase(),
    ];
    const id = KEY_BUTTONS[chord.filter(Boolean).join("+")];
    if (!id) return;
    event.preventDefault();
    if (!event.repeat || id === "undo" || id === "redo") this.#control(id).click();
  }

  #control(id) {
    return this.#element.querySelector(`#${id}`);
  }
}

function makeSwitch(button, onChange) {
  button.addEventListener("click", () => {
    const isOn = button.getAttribute("aria-pressed") !== "true";
    button.setAttribute("aria-pressed", isOn);
    onChange(isOn);
  });
}
