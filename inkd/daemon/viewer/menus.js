// The menus that open from the toolbar, and the station's settings in them.

import { byId } from "./dom.js";
import { say } from "./words.js";

const SLIDERS = ["neatness", "level"];
const GAP_PX = 10;
// Each preset's label, and a sketch of its mark. A user's own brush has its name and the pen's mark.
const PRESETS = new Map([
  ["pen", ["Pen", "M4 17C16 3 26 6 36 11S56 18 67 6l1.3 1.2C56 20 46 18 35 12.7S17 5 5.3 18.2z"]],
  ["fountain", ["Fountain pen", "M4 18C15 2 27 4 37 10S56 19 68 6C57 22 46 20 35 14S16 5 4 18z"]],
  ["chisel", ["Chisel nib", "M4 19C15 4 24 0 38 8S57 17 68 5C57 20 48 24 34 16S15 7 4 19z"]],
  ["wet", ["Wet brush", "M4 15C5 6 19 1 35 7S56 16 69 7C58 22 44 21 31 17S17 15 11 19 3 19 4 15z"]],
  [
    "dry",
    [
      "Dry brush",
      "M4 15C5 6 19 1 35 7q15 6 28 2-14 6-35-.5Q50 18 69 11 52 19 24 11.5 46 20 61 17 46 21 26 14.5L46 21C28 18 19 14 11 19S3 19 4 15z",
    ],
  ],
]);

const choicesOf = (setting) => [...document.querySelectorAll(`button[name="${setting}"]`)];

export class Menus {
  #settings = {}; // as the daemon last reported them
  #set;

  constructor(send) {
    this.#set = (name, value) => send({ type: "set", settings: { [name]: value } });
    byId("menus").addEventListener("click", ({ target }) => {
      const choice = target.closest("button[name]");
      if (!choice) return;
      this.#set(choice.name, choice.value);
      if (!choice.closest("#look-menu")) choice.closest(".menu").hidePopover();
    });
    byId("color").addEventListener("change", ({ target }) => this.#set("color", target.value));
    byId("show-particles").addEventListener("change", ({ target }) => this.#set("particles", target.checked));
    for (const name of SLIDERS) {
      byId(name).addEventListener("input", ({ target }) => showShare(target));
      byId(name).addEventListener("change", ({ target }) => {
        this.#set(name, target.valueAsNumber);
        send({ type: "polish" });
      });
    }
    for (const menu of document.querySelectorAll(".menu")) {
      // A menu has no size until it is open, and the next frame is drawn after this.
      menu.addEventListener("beforetoggle", () => requestAnimationFrame(() => settle(menu)));
      addEventListener("resize", () => place(menu));
    }
  }

  showBrushes(names) {
    if (String(names) === String(choicesOf("brush").map(({ value }) => value))) return;
    byId("brush-menu").replaceChildren(...names.map(brushChoice));
  }

  /** `shownAs(color)` is how the theme draws ink of that colour. */
  show(settings, shownAs) {
    for (const choice of document.querySelectorAll("button[name]")) {
      choice.ariaPressed = settings[choice.name] === choice.value;
    }
    for (const choice of choicesOf("color")) choice.style.setProperty("--ink", shownAs(choice.value));
    // A status that only repeats the setting must not pull a slider out of a hand.
    const isNew = (name) => settings[name] !== this.#settings[name];
    for (const name of SLIDERS.filter(isNew)) {
      byId(name).value = settings[name];
      showShare(byId(name));
    }
    if (isNew("color")) byId("color").value = settings.color.slice(0, "#rrggbb".length);
    byId("show-particles").checked = settings.particles;
    this.#settings = settings;
  }

  step(setting) {
    const now = this.#settings[setting];
    const values = setting === "particles" ? [false, true] : choicesOf(setting).map(({ value }) => value);
    this.#set(setting, values[(values.indexOf(now) + 1) % values.length]);
  }
}

function brushChoice(name) {
  const [label, mark] = PRESETS.get(name) ?? [null, PRESETS.get("pen")[1]];
  const button = Object.assign(document.createElement("button"), { name: "brush", value: name });
  button.innerHTML = `<svg viewBox="0 0 72 24"><path d="${mark}" /></svg>`;
  button.append(label ? say(label) : name);
  return button;
}

function showShare(slider) {
  slider.nextElementSibling.textContent = `${Math.round(100 * slider.valueAsNumber)}%`;
}

function settle(menu) {
  if (!menu.matches(":popover-open")) return;
  place(menu);
  (menu.querySelector('[aria-pressed="true"]') ?? menu.querySelector("button, input"))?.focus();
}

/** Above its button, or to the left of a toolbar that leaves no room above. */
function place(menu) {
  const bar = byId("toolbar").getBoundingClientRect();
  const button = document.querySelector(`[popovertarget="${menu.id}"]`).getBoundingClientRect();
  const { width, height } = menu.getBoundingClientRect();
  const isAbove = bar.top > innerHeight / 2;
  const anchor = button.width ? button : bar;
  const left = isAbove ? anchor.left + (anchor.width - width) / 2 : bar.left - width - GAP_PX;
  const top = isAbove ? bar.top - height - GAP_PX : anchor.top + (anchor.height - height) / 2;
  const within = (start, room) => `${Math.max(Math.min(start, room - GAP_PX), GAP_PX)}px`;
  menu.style.left = within(left, innerWidth - width);
  menu.style.top = within(top, innerHeight - height);
}
