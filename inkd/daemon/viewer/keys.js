// Keyboard shortcuts and their help sheet. A key works its control, for those who have that control.

import { byId, make } from "./dom.js";
import { say } from "./words.js";

// The control's id and its keys. A third entry names a key that steps through the control's menu.
const SHORTCUTS = [
  ["brush", ["B"], { label: "Next brush", setting: "brush" }],
  ["colour", ["C"], { label: "Next colour", setting: "color" }],
  ["eraser", ["E"]],
  ["undo", ["Ctrl+Z"]],
  ["redo", ["Ctrl+Shift+Z", "Ctrl+Y"]],
  ["raw", ["R"]],
  ["neatening", ["N"]],
  ["polish", ["P"]],
  ["mode", ["M"]],
  ["pause", ["Shift+P"]],
  ["previous-page", ["Shift+←", "["]],
  ["next-page", ["Shift+→", "]"]],
  ["new-page", ["Shift+N"]],
  ["done", ["Shift+N"]],
  ["export", ["S"]],
  ["look", ["D"], { label: "Next theme", setting: "theme" }],
  ["look", ["G"], { label: "Next guide", setting: "guide" }],
  ["look", ["X"], { label: "Particles", setting: "particles" }],
  ["fold", ["T"]],
  ["full-screen", ["F"]],
  ["help", ["H", "?"]],
];
const ARROWS = { ArrowLeft: "←", ArrowRight: "→" };

const isOffered = ([id]) => !byId(id).closest("[hidden]");

/** `step(setting)` moves a setting on to its next choice. */
export function listenForKeys(step) {
  for (const [id, keys, stepping] of SHORTCUTS) {
    byId(id).title = stepping ? byId(id).ariaLabel : `${byId(id).ariaLabel} (${keys[0]})`;
  }
  byId("help-sheet").addEventListener("beforetoggle", () => {
    document.querySelector("#help-sheet dl").replaceChildren(...SHORTCUTS.filter(isOffered).map(helpRow));
  });
  addEventListener("keydown", (event) => {
    if (event.key in ARROWS && event.target.type === "range") return;
    const chord = chordOf(event);
    const shortcut = SHORTCUTS.filter(isOffered).find(([, keys]) => keys.includes(chord));
    if (!shortcut) return;
    const [id, , stepping] = shortcut;
    event.preventDefault();
    if (event.repeat && id !== "undo" && id !== "redo") return;
    if (stepping) step(stepping.setting);
    else byId(id).click();
  });
}

function chordOf(event) {
  const { key, code, ctrlKey, metaKey, altKey, shiftKey } = event;
  // A sign counts however it is typed: many layouts need Shift, Option, or AltGr (Ctrl+Alt).
  if ("[]?".includes(key) && !metaKey && (altKey || !ctrlKey)) return key;
  // A Latin letter is where the layout puts it. Other scripts and input methods go by position.
  const isAscii = /^[ -~]$/.test(key);
  const name = ARROWS[key] ?? (isAscii ? key.toUpperCase() : code.replace(/^Key/, ""));
  const held = [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && "Shift"];
  return [...held.filter(Boolean), name].join("+");
}

function helpRow([id, keys, stepping]) {
  const label = stepping ? say(stepping.label) : byId(id).ariaLabel;
  const cell = make("dd", "", ...keys.map((key) => make("kbd", "", key)));
  return make("div", "", make("dt", "", label), cell);
}
