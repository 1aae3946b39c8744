// The panel of the newest character in each style. A click sends one to the robot, or enlarges it.

import { SCRIPTS } from "./beside.js";
import { closeButton, make } from "./dom.js";
import { say } from "./words.js";

export class Restyled {
  #beside;
  #send;
  #panel = make("section", "panel restyled");
  #list = make("div", "list");
  #hint = make("p", "hint");
  #figure = make("figure");
  #wanted = null; // the strokes of the character that was last asked for
  #shown = null; // and of the one in the pictures
  #asks = 0;
  #plots = 0;
  #isPlotAwaited = false;
  #trouble = null; // what is said in place of the hint, and the daemon's own words
  #robot = null;
  #user = null;
  #isOpen = false;
  #isDismissed = false;

  constructor(beside, send) {
    this.#beside = beside;
    this.#send = send;
    const close = closeButton(() => {
      this.#isDismissed = true;
      this.reset();
    });
    const mark = make("span", "generated", say("Generated"));
    mark.title = say("A model made these. No master wrote them.");
    this.#hint.role = "status";
    const header = make("header", "", make("h2", "", say("Styles")), mark, close);
    this.#panel.append(header, this.#list, this.#hint, this.#figure);
  }

  /** Takes `Scripts.reading`. On a blank page the panel keeps its room. */
  follow({ newest, isChinese, isWords }) {
    if (isWords && this.#isOpen) this.#beside.removeWhenStill(this.#panel);
    this.#isOpen = !this.#isDismissed && !isWords && (this.#isOpen || isChinese);
    const strokes = (this.#isOpen && newest?.strokes) || null;
    if (String(strokes) === String(this.#wanted)) return;
    this.#wanted = strokes;
    this.#clear();
    if (strokes) this.#send({ type: "restyle", id: `restyle-${++this.#asks}`, strokes });
  }

  show({ strokes, styles }) {
    if (String(strokes) !== String(this.#wanted)) return;
    this.#shown = strokes;
    this.#list.replaceChildren(...styles.map((style) => this.#tile(style)));
    this.#explain();
    this.#beside.add(this.#panel);
  }

  noteRobot(robot, user) {
    if (robot?.state !== this.#robot?.state) this.#trouble = null;
    if (!robot) this.#isPlotAwaited = false;
    this.#robot = user === "watcher" ? null : robot;
    this.#user = user;
    this.#explain();
  }

  /** Returns whether the `ok` or `error` answers one of this panel's commands. */
  noteAnswer({ id, code, message }) {
    if (id === `restyle-${this.#asks}` && code && this.#wanted) {
      this.#trouble = ["This character could not be restyled."];
    } else if (id === `restyle-robot-${this.#plots}`) {
      this.#isPlotAwaited = false;
      const why = code === "forbidden" ? "This screen may not move the robot." : "The robot cannot write it just now.";
      if (code) this.#trouble = [why, this.#user === "owner" && message];
    }
    this.#explain();
    return String(id).startsWith("restyle-");
  }

  reset() {
    this.#isOpen = false;
    this.#wanted = null;
    this.#clear();
    this.#beside.remove(this.#panel);
  }

  /** The cells and their names stay, so that nothing below them moves. */
  #clear() {
    this.#shown = this.#trouble = null;
    for (const tile of this.#list.children) {
      tile.querySelector("img")?.remove();
      Object.assign(tile, { disabled: true, ariaPressed: false });
    }
    this.#figure.replaceChildren();
    this.#explain();
  }

  #tile(style) {
    const tile = make("button", "style", cellOf(style), make("span", "label", nameOf(style)));
    tile.title = [nameOf(style), scriptOf(style)].join(" · ");
    tile.addEventListener("click", () => this.#choose(tile, style));
    return tile;
  }

  #choose(tile, style) {
    if (this.#isPlotAwaited) return;
    const isSent = this.#robotIsFree;
    const isPressed = isSent || tile.ariaPressed !== "true";
    for (const other of this.#list.children) other.ariaPressed = isPressed && other === tile;
    this.#trouble = null;
    this.#figure.replaceChildren();
    if (isSent) {
      this.#isPlotAwaited = true;
      const id = `restyle-robot-${++this.#plots}`;
      this.#send({ type: "robot", id, action: "restyle", strokes: this.#shown, style: style.name });
    } else if (isPressed) {
      const about = [make("span", "", scriptOf(style)), make("small", "", say("A model made these. No master wrote them."))];
      this.#figure.append(cellOf(style), make("figcaption", "", make("strong", "", nameOf(style)), ...about));
      this.#figure.scrollIntoView({ block: "nearest" });
    }
    this.#explain();
  }

  /** It may still be drawing the pen's own strokes. */
  get #robotIsFree() {
    return ["armed", "drawing"].includes(this.#robot?.state) && !this.#robot.job;
  }

  #explain() {
    const [words, details] = this.#trouble ?? [this.#hintNow()];
    const parts = [say(words), ...(details ? [make("small", "", details)] : [])];
    // A screen reader would announce the same text again.
    if (this.#hint.textContent !== say(words) + (details || "")) this.#hint.replaceChildren(...parts);
    this.#hint.classList.toggle("trouble", Boolean(this.#trouble));
  }

  #hintNow() {
    const { state, job } = this.#robot ?? {};
    if (!this.#wanted) return "Write a character to see it in other styles.";
    if (!state) return "Choose one to see it larger.";
    if (this.#isPlotAwaited) return "Getting it ready for the robot…";
    if (this.#robotIsFree) return "Choose one, and the robot writes it.";
    if (state === "waiting_for_paper") return "The robot needs a new sheet first.";
    if (state === "drawing" && job && this.#plots && this.#isChosen) return "The robot is writing it.";
    if (!["starting", "disarmed"].includes(state)) return "The robot is busy or waiting. Try again later.";
    return this.#user === "owner" ? "Arm the robot, and it can write these." : "The robot is not armed, so it will not write.";
  }

  /** One was sent, and not merely enlarged. */
  get #isChosen() {
    return this.#list.querySelector('[aria-pressed="true"]') && !this.#figure.firstChild;
  }
}

const nameOf = ({ chinese, source }) =>
  document.documentElement.lang.startsWith("zh") ? chinese : source.replace(/^the (font )?| (stele|Script)$/g, "");
const scriptOf = ({ script }) => (SCRIPTS.has(script) ? say(SCRIPTS.get(script)) : script);

function cellOf({ image }) {
  const picture = Object.assign(make("img"), { src: `data:image/png;base64,${image}`, alt: "", draggable: false });
  return make("span", "cell", picture);
}
