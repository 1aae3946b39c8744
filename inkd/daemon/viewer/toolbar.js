// The buttons, the sliders and their keys.

const BUTTON_COMMANDS = { undo: "undo", redo: "redo", "new-page": "new_page", polish: "polish" };
const SLIDERS = ["neatness", "level"];
const KEY_BUTTONS = {
  r: "raw",
  e: "eraser",
  p: "polish",
  "ctrl+z": "undo",
  "ctrl+shift+z": "redo",
  "ctrl+y": "redo",
  "shift+n": "new-page",
};

export class Toolbar {
  #element;
  #settings = {}; // as the daemon last reported them

  constructor({ element, send, onRaw, onEraser }) {
    this.#element = element;
    makeSwitch(this.#control("raw"), onRaw);
    makeSwitch(this.#control("eraser"), onEraser);
    for (const [id, type] of Object.entries(BUTTON_COMMANDS)) {
      this.#control(id).addEventListener("click", () => send({ type }));
    }
    for (const name of SLIDERS) {
      this.#control(name).addEventListener("change", ({ target }) => {
        send({ type: "set", settings: { [name]: target.valueAsNumber } });
        send({ type: "polish" });
      });
    }
    addEventListener("keydown", (event) => this.#onKey(event));
  }

  setConnected(isConnected) {
    for (const id of [...Object.keys(BUTTON_COMMANDS), ...SLIDERS]) {
      this.#control(id).disabled = !isConnected;
    }
    this.#settings = {};
  }

  showSettings(settings) {
    // A status that only repeats the setting must not pull the slider out of a hand.
    for (const name of SLIDERS) {
      if (settings[name] !== this.#settings[name]) this.#control(name).value = settings[name];
    }
    this.#settings = settings;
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
  button.addEventListener("click", ({ target }) => {
    const wasOn = button.getAttribute("aria-pressed") === "true";
    // A click on one of the switch's labels chooses that side.
    const isOn = target.dataset.pressed ? target.dataset.pressed === "true" : !wasOn;
    button.setAttribute("aria-pressed", isOn);
    onChange(isOn);
  });
}
