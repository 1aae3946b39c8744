// The toolbar's buttons, and who has which.

import { byId } from "./dom.js";
import { explanation } from "./notice.js";
import { tabletTrouble } from "./troubles.js";

const FOLDED_KEY = "inkd-folded";
const WORKS_OFFLINE = ["raw", "help", "fold"];

export class Toolbar {
  #element = byId("toolbar");
  #controls = this.#element.querySelectorAll(".group > *");

  constructor({ send, onRaw, onEraser }) {
    makeSwitch(byId("raw"), onRaw);
    makeSwitch(byId("eraser"), onEraser);
    // These show only what the daemon reports, since a pen's button or another tab changes them too.
    byId("mode").addEventListener("click", (event) => {
      send({ type: "mode", mode: chosenSide(event) ? "writing" : "pointer" });
    });
    byId("pause").addEventListener("click", (event) => {
      send({ type: chosenSide(event) ? "pause" : "resume" });
    });
    for (const button of document.querySelectorAll("[data-command]")) {
      button.addEventListener("click", () => send({ type: button.dataset.command }));
    }
    byId("fold").addEventListener("click", () => this.#fold(byId("fold").ariaExpanded === "true"));
    this.#fold(sessionStorage.getItem(FOLDED_KEY) === "true");
  }

  /** `user` is "owner", "visitor", "watcher", or null for someone with no toolbar. */
  show(state, user, isConnected) {
    const { page, mode, paused, tablets = [] } = state;
    const trouble = tabletTrouble(state);
    const isMissing = { mode: tablets.length === 0, tablet: !trouble };
    const isAtEnd = { "previous-page": page.number === 1, "next-page": page.number === page.count };
    this.#element.hidden = !user;
    for (const control of this.#controls) {
      const isOffered = user === "owner" || control.dataset.for?.includes(user);
      control.hidden = !isOffered || isMissing[control.id] === true;
      const isIdle = state.exhibit?.state === "idle" && "command" in control.dataset;
      control.disabled = isIdle || isAtEnd[control.id] || !(isConnected || WORKS_OFFLINE.includes(control.id));
      if (control.hidden || control.disabled) control.popoverTargetElement?.togglePopover(false);
    }
    byId("mode").ariaPressed = mode === "writing";
    byId("pause").ariaPressed = paused === true;
    byId("page-number").value = `${page.number} / ${page.count}`;
    if (trouble) showTablet(trouble);
  }

  /** For an exhibit's next visitor, who must not find the eraser on. */
  reset() {
    for (const id of ["raw", "eraser"]) if (byId(id).ariaPressed === "true") byId(id).click();
  }

  #fold(isFolded) {
    this.#element.classList.toggle("folded", isFolded);
    byId("fold").ariaExpanded = !isFolded;
    sessionStorage.setItem(FOLDED_KEY, isFolded);
  }
}

function showTablet(trouble) {
  const words = explanation(trouble);
  byId("tablet").textContent = trouble.label;
  byId("tablet").classList.toggle("troubled", Boolean(trouble.fault));
  if (!words.isEqualNode(byId("tablet-menu").firstChild)) byId("tablet-menu").replaceChildren(words);
}

function makeSwitch(button, onChange) {
  button.addEventListener("click", (event) => {
    const isOn = chosenSide(event);
    button.ariaPressed = isOn;
    onChange(isOn);
  });
}

/** A click on one of a switch's labels chooses that side, and any other flips it. */
function chosenSide({ target, currentTarget }) {
  if (target.dataset.pressed) return target.dataset.pressed === "true";
  return currentTarget.ariaPressed !== "true";
}
