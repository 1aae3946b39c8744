// The buttons, the sliders and their keys.

const BUTTON_COMMANDS = {
  undo: "undo",
  redo: "redo",
  "previous-page": "previous_page",
  "next-page": "next_page",
  "new-page": "new_page",
  polish: "polish",
};
const SLIDERS = ["neatness", "level"];
const KEY_BUTTONS = {
  r: "raw",
  e: "eraser",
  p: "polish",
  m: "mode",
  "[": "previous-page",
  "]": "next-page",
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
    // It shows only what the daemon reports, since a pen's button changes the mode too.
    this.#control("mode").addEventListener("click", (event) => {
      send({ type: "mode", mode: chosenSide(event) ? "writing" : "pointer" });
    });
    this.#control("color").addEventListener("change", ({ target }) => {
      send({ type: "set", settings: { color: target.value } });
    });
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
    for (const id of [...Object.keys(BUTTON_COMMANDS), ...SLIDERS, "mode", "color"]) {
      this.#control(id).disabled = !isConnected;
    }
    this.#settings = {};
  }

  showSettings(settings) {
    // A status that only repeats the setting must not pull the slider out of a hand.
    for (const name of SLIDERS) {
      if (settings[name] !== this.#settings[name]) this.#control(name).value = settings[name];
    }
    if (settings.color !== this.#settings.color) {
      this.#control("color").value = settings.color.slice(0, "#rrggbb".length);
    }
    this.#settings = settings;
  }

  showMode(mode, hasTablet) {
    this.#control("mode").hidden = !hasTablet;
    this.#control("mode").setAttribute("aria-pressed", mode === "writing");
  }

  showPage({ number, count }) {
    this.#control("page-number").value = `${number} / ${count}`;
    this.#control("previous-page").disabled = number === 1;
    this.#control("next-page").disabled = number === count;
  }

  #onKey(event) {
    const chord = [
      (event.ctrlKey || event.metaKey) && "ctrl",
      event.altKey && "alt",
      event.shiftKey && "shift",
      event.key.toLowerCase(),
    ];
    const id = KEY_BUTTONS[chord.filter(Boolean).join("+")];
    if (!id || this.#control(id).offsetParent === null) return;
    event.preventDefault();
    if (!event.repeat || id === "undo" || id === "redo") this.#control(id).click();
  }

  #control(id) {
    return this.#element.querySelector(`#${id}`);
  }
}

function makeSwitch(button, onChange) {
  button.addEventListener("click", (event) => {
    const isOn = chosenSide(event);
    button.setAttribute("aria-pressed", isOn);
    onChange(isOn);
  });
}

/** A click on one of a switch's labels chooses that side, and any other flips it. */
function chosenSide({ target, currentTarget }) {
  if (target.dataset.pressed) return target.dataset.pressed === "true";
  return currentTarget.getAttribute("aria-pressed") !== "true";
}
