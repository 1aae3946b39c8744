// Finding and making elements.

import { say } from "./words.js";

export const byId = (id) => document.getElementById(id);

/** Strings among `children` become text, never markup. */
export function make(tag, className = "", ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

export function closeButton(onClose) {
  const button = make("button", "close");
  button.ariaLabel = say("Close");
  button.addEventListener("click", onClose);
  return button;
}

/** Only if it differs, or a screen reader would announce it again. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}
