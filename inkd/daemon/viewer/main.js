// Joins the parts: messages go to the page, and the pad and the toolbar send commands.

import { token } from "./access.js";
import { Beside } from "./beside.js";
import { inkOn } from "./colors.js";
import { Connection } from "./connection.js";
import { Desk } from "./desk.js";
import { byId } from "./dom.js";
import { offerExports } from "./export.js";
import { Guide } from "./guide.js";
import { HoverCursors } from "./hover.js";
import { listenForKeys } from "./keys.js";
import { Layer } from "./layer.js";
import { Lesson } from "./lesson.js";
import { Matches } from "./matches.js";
import { Menus } from "./menus.js";
import { Notice } from "./notice.js";
import { Pad } from "./pad.js";
import { Page } from "./page.js";
import { ParticleLayer } from "./particles.js";
import { Restyled } from "./restyled.js";
import { RobotPanel } from "./robot.js";
import { X, Y, boxAround } from "./rows.js";
import { Scene } from "./scene.js";
import { Scripts } from "./scripts.js";
import { offerFullScreen, showExhibit } from "./stage.js";
import { Toolbar } from "./toolbar.js";
import { Troubles } from "./troubles.js";
import { Unconfirmed } from "./unconfirmed.js";
import { View } from "./view.js";
import { say, translateDocument } from "./words.js";

const BLANK_PAGE_MM = [297, 210]; // shown until the daemon answers
const PLACE = location.pathname.slice(1) || "desk"; // or "overlay" or "stage"

const canWrite = () => role === "control" && PLACE !== "overlay";
const send = (command) => canWrite() && connection.send(command);

let role = null;
let page = null;
let state = null; // `hello`, and each `status` over it
let particleFeed = null;
let isFrameRequested = false;
let hasViewChanged = false;

document.body.dataset.place = PLACE;
translateDocument();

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
const guide = new Guide(byId("guide"), view);
const particles = new ParticleLayer({ canvas: byId("particles"), view });
const cursors = new HoverCursors(byId("desk"), view);
const notice = new Notice(byId("notice"));
const troubles = new Troubles(notice);
const pad = new Pad({
  element: byId("desk"),
  paper: byId("paper"),
  view,
  send: (command) => {
    beside.notePad();
    if (canWrite()) unconfirmed.write(command);
  },
});
const menus = new Menus(send);
const toolbar = new Toolbar({
  send,
  onRaw: showRaw,
  onEraser: (isErasing) => {
    pad.isErasing = isErasing;
    byId("desk").classList.toggle("erasing", isErasing);
  },
});
// A replay, advice or a restyling changes nothing, so a watcher may ask for it too.
const ask = (command) => PLACE !== "overlay" && connection.send(command);
const beside = new Beside(byId("beside"));
const matches = new Matches(beside, ask);
const scripts = new Scripts(beside, ask);
const restyled = new Restyled(beside, ask);
const lesson = new Lesson({ beside, view, send, onToggle: showRaw });
const robot = new RobotPanel(beside, ask, notice); // anyone may stop it
const connection = new Connection({ onMessage, onLost, onAccess });
const unconfirmed = new Unconfirmed(connection, scene);
view.openPage(...BLANK_PAGE_MM);
offerExports(notice);
offerFullScreen();
if (PLACE !== "overlay") listenForKeys((setting) => menus.step(setting));

function onMessage(message) {
  unconfirmed.apply(message);
  switch (message.type) {
    case "hello":
      return beginSnapshot(message);
    case "synced":
      return showTroubles();
    case "status":
      return showState({ ...state, ...message, page: state.page });
    case "hover":
      return cursors.show(message);
    case "matches":
      matches.show(message);
      scripts.noteMatches(message);
      return restyled.follow(scripts.reading);
    case "replay":
      return matches.play(message);
    case "style":
    case "verdict":
    case "advice":
      scripts.apply(message);
      return restyled.follow(scripts.reading);
    case "restyle":
      return restyled.show(message);
    case "ok":
      return restyled.noteAnswer(message);
    case "lesson":
      return lesson.begin(message);
    case "error":
      if (restyled.noteAnswer(message)) return;
      if ([matches, scripts, lesson].some((panel) => panel.noteRefusal(message))) return;
      return notice.flash(say("inkd could not do that."), message.message);
    case "ink":
      cursors.hide(message.pen);
      return follow(page?.apply(message));
    case "stroke":
    case "erase":
      scripts.apply(message);
      if (message.type === "erase") restyled.follow(scripts.reading);
      lesson.apply(message);
      return follow(page?.apply(message));
  }
}

function onAccess(access) {
  role = access.role ?? null;
  byId("paper").inert = !canWrite();
  if (!access.refusal) return;
  scene.clear();
  matches.reset();
  scripts.reset();
  restyled.reset();
  feedParticles(false);
  showControls(false);
  document.title = "inkd";
  if (token) notice.set(say("This link is wrong, or has been replaced. Ask for a new one."));
  else notice.set(say("This page is private. Open the whole link that you were given."));
}

function onLost(hasEnded) {
  // A daemon pauses as it stops, and no pause outlasts it.
  if (hasEnded && state) state.paused = false;
  showControls(false);
  cursors.clear();
  matches.stop();
  unconfirmed.noteLoss();
  const detail = state && !state.paused && canWrite() ? say("What you write here is kept until it is back.") : "";
  notice.set(say("No connection to inkd. Trying again…"), { detail });
}

function beginSnapshot(hello) {
  const { id, width, height } = hello.page;
  if (hello.run !== state?.run) matches.reset();
  if (id !== page?.id) {
    view.openPage(width, height);
    particles.clear();
  }
  scene.clear();
  scene.setBrushes(hello.brushes);
  menus.showBrushes(Object.keys(hello.brushes ?? {}));
  page = new Page(id, scene);
  scripts.openPage(id);
  restyled.follow(scripts.reading);
  lesson.openPage(hello.page);
  showState({ ...(hello.run === state?.run && state), ...hello });
}

function showState(next) {
  const before = state;
  state = next;
  const { settings, exhibit } = state;
  const { theme } = settings;
  const inkTheme = PLACE === "overlay" && theme === "paper" ? "transparent" : theme;
  if (theme !== before?.settings.theme || settings.guide !== before?.settings.guide) {
    document.body.dataset.theme = theme;
    guide.show(settings.guide);
  }
  scene.setTheme(inkTheme);
  particles.setTheme(inkTheme);
  feedParticles(settings.particles);
  menus.show(settings, (color) => inkOn(theme, color));
  document.body.style.setProperty("--ink", inkOn(theme, settings.color));
  document.title = settings.writer ? `${settings.writer} · inkd` : "inkd";
  if (exhibit?.state === "idle" && before?.exhibit?.state === "visited") {
    toolbar.reset();
    scripts.reset();
    restyled.reset();
    lesson.reset();
  }
  unconfirmed.follow(state);
  showTroubles();
  showControls(true);
}

function showTroubles() {
  const hasInkElsewhere = unconfirmed.isForAnotherPage;
  troubles.show({ ...state, hasInkElsewhere }, PLACE !== "desk" || Boolean(state.exhibit));
}

function showControls(isConnected) {
  if (!state) return;
  const user = { control: state.exhibit ? "visitor" : "owner", watch: "watcher" }[role] ?? null;
  document.body.dataset.user = user;
  toolbar.show(state, user, isConnected);
  if (PLACE !== "overlay") robot.show(state.robot, user, isConnected);
  restyled.noteRobot(isConnected ? state.robot : null, user);
  showExhibit(isConnected ? state.exhibit : null, user);
  lesson.offer(isConnected && PLACE === "stage" && canWrite(), state.exhibit);
}

/** Neatening would move a visitor's strokes off the model that they trace. */
function showRaw() {
  scene.showRaw(lesson.isOpen || byId("raw").ariaPressed === "true");
}

/** On a socket of their own, so that turning them on ends no stroke and fetches no page. */
function feedParticles(isOn) {
  if (isOn === (particleFeed !== null)) return;
  const onFrame = (message) => message.type === "particles" && particles.show(message);
  particleFeed?.close();
  particleFeed = isOn ? new Connection({ topics: "particles", onMessage: onFrame }) : null;
  particles.clear();
  byId("particles").hidden = !isOn;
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
    guide.draw();
    lesson.layOut();
    cursors.layOut();
    scene.realign();
  }
  if (scene.draw(nowMs)) requestFrame();
}
