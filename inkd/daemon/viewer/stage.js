// What an exhibit adds to the page, and the way into full screen.

import { byId } from "./dom.js";

const WOKEN_MS = 2500;

export function offerFullScreen() {
  const button = byId("full-screen");
  let timer;
  button.addEventListener("click", () => {
    if (document.fullscreenElement) document.exitFullscreen();
    else document.documentElement.requestFullscreen();
  });
  button.hidden = !document.fullscreenEnabled;
  // It shows for someone who reaches for it, and not while they write.
  const wake = ({ buttons }) => {
    if (buttons) return;
    button.classList.add("woken");
    clearTimeout(timer);
    timer = setTimeout(() => button.classList.remove("woken"), WOKEN_MS);
  };
  addEventListener("pointermove", wake);
  wake({});
}

export function showExhibit(exhibit, user) {
  byId("invitation").hidden = exhibit?.state !== "idle";
  byId("done").hidden = exhibit?.state !== "visited" || user !== "visitor";
}
