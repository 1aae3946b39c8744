// Joins the parts: messages go to the page, and the pad and the toolbar send commands.

import { Connection } from "./connection.js";
import { Desk } from "./desk.js";
import { HoverCursors } from "./hover.js";
import { Layer } from "./layer.js";
import { Notice } from "./notice.js";
import { Pad } from "./pad.js";
import { Page } from "./page.js";
import { X, Y, boxAround } from "./rows.js";
import { Scene } from "./scene.js";
import { Toolbar } from "./toolbar.js";
import { View } from "./view.js";

const BLANK_PAGE_MM = [297, 210]; // shown until the daemon answers

const byId = (id) => document.getElementById(id);
const send = (command) => document.body.dataset.role === "control" && connection.send(command);

let page = null;
let tablets = []; // as the last status listed them
let isFrameRequested = false;
let hasViewChanged = false;

const view = new View(() => {
  hasViewChanged = true;
  requestFrame();
});
const desk = new Desk({
  element: byId("desk"),
  paper: byId("paper"),
  scrollX: byId("scroll-x"),
  scrollY: byId("scroll-y"),
  view,
});
const scene = new Scene({
  settledLayer: new Layer(byId("settled")),
  movingLayer: new Layer(byId("moving")),
  view,
  requestFrame,
});
const cursors = new HoverCursors(byId("desk"), view);
const notice = new Notice(byId("notice"));
const pad = new Pad({ element: byId("desk"), paper: byId("paper"), view, send });
const toolbar = new Toolbar({
  element: byId("toolbar"),
  send,
  onRaw: (isRaw) => scene.showRaw(isRaw),
  onEraser: (isErasing) => {
    pad.isErasing = isErasing;
    byId("desk").classList.toggle("erasing", isErasing);
  },
});
const connection = new Connection({ onMessage, onLost, onAccess });
view.openPage(...BLANK_PAGE_MM);

function onMessage(message) {
  switch (message.type) {
    case "hello":
      return beginSnapshot(message);
    case "status":
      return showState(message);
    case "hover":
      return cursors.show(message);
    case "error":
      return notice.flash(message.message);
    case "ink":
      cursors.hide(message.pen);
      return follow(page?.apply(message));
    case "stroke":
    case "erase":
      return follow(page?.apply(message));
  }
}

function onAccess({ role = "none", refusal }) {
  document.body.dataset.role = role;
  byId("paper").inert = role !== "control";
  if (role !== "control") byId("desk").ariaLabel = "The page.";
  if (!refusal) return;
  scene.clear();
  requestFrame();
  document.title = "inkd";
  notice.set(refusal);
}

function onLost() {
  toolbar.setConnected(false);
  cursors.clear();
  notice.set("No connection to inkd. Trying again…");
}

function beginSnapshot(hello) {
  const { id, width, height } = hello.page;
  if (id !== page?.id) view.openPage(width, height);
  scene.clear();
  page = new Page(id, scene);
  toolbar.setConnected(true);
  toolbar.showPage(hello.page);
  showState(hello);
}

function showState(state) {
  const { paused, mode, settings, hand, neatener, pending } = state;
  tablets = state.tablets ?? tablets;
  toolbar.showMode(mode, tablets.length > 0);
  const notices = [
    paused && "Paused. Nothing written now is shown or kept.",
    tablets.find(({ problem }) => problem)?.problem,
    state.journal?.error,
    hand?.error && `The hand is not being stored: ${hand.error}`,
    neatener === "starting" && pending && "Getting ready. Your writing will be neatened in a moment.",
    mode === "pointer" && tablets.length > 0 && "Pointer mode: the tablet's pen makes no ink. Choose Write, or press M.",
  ];
  notice.set(notices.find(Boolean) ?? "");
  if (!settings) return;
  toolbar.showSettings(settings);
  byId("desk").style.setProperty("--ink", settings.color);
  document.title = settings.writer ? `${settings.writer} · inkd` : "inkd";
}

function follow(newRows) {
  if (!newRows?.length) return;
  const tip = newRows.at(-1);
  view.include(boxAround(newRows));
  view.follow(tip[X], tip[Y]);
}

function requestFrame() {
  if (!isFrameRequested) requestAnimationFrame(drawFrame);
  isFrameRequested = true;
}

function drawFrame() {
  const nowMs = performance.now();
  isFrameRequested = false;
  view.advance(nowMs);
  if (hasViewChanged) {
    hasViewChanged = false;
    desk.layOut();
    cursors.layOut();
    scene.realign();
  }
  if (scene.draw(nowMs)) requestFrame();
}
