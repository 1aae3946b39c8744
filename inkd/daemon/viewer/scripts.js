// The panel of script bars, and of what to change to get closer to a master.

import { SCRIPTS } from "./beside.js";
import { closeButton, make } from "./dom.js";
import { say } from "./words.js";

const USUAL_MASTER = new URLSearchParams(location.search).get("master");
// A capital or a sign of few strokes can pass for a character, and must not open the panel unasked.
const LEAST_STROKES = 5;

export class Scripts {
  #beside;
  #send;
  #panel = make("section", "panel scripts");
  #title = make("h2");
  #bars = new Map();
  #ofPage = make("span", "of-page");
  #legend = make("p", "legend", make("span", "of-character", say("This character")), this.#ofPage);
  #choice = make("select");
  #chooser = make("label", "chooser", say("Compare with"), this.#choice);
  #counsel = make("div", "counsel");
  #page = null;
  #styles = [];
  #verdict = null;
  #isInLibrary = false;
  #masters = [];
  #master = USUAL_MASTER;
  #isShown = false;
  #isDismissed = false;
  #asks = 0;

  constructor(beside, send) {
    this.#beside = beside;
    this.#send = send;
    const close = closeButton(() => {
      this.#isDismissed = true;
      this.reset();
    });
    for (const [script, name] of SCRIPTS) this.#bars.set(script, makeBar(say(name)));
    this.#choice.addEventListener("change", () => {
      this.#master = this.#choice.value || null;
      this.#ask();
    });
    // Here letters and arrows choose a name, and are no shortcuts.
    this.#choice.addEventListener("keydown", (event) => event.stopPropagation());
    this.#chooser.hidden = true;
    this.#counsel.role = "status";
    const bars = make("div", "bars", ...this.#bars.values());
    this.#panel.append(make("header", "", this.#title, close), bars, this.#legend, this.#chooser, this.#counsel);
  }

  /** The panel keeps its room, so that the paper stays put. */
  openPage(id) {
    this.#page = id;
    this.#styles = [];
    this.#verdict = null;
    this.#isInLibrary = false;
    this.#counsel.replaceChildren();
    this.#draw();
  }

  apply(message) {
    if (message.type === "advice") return this.#advise(message);
    if (message.page !== this.#page || message.type === "stroke") return;
    if (message.type === "verdict") {
      this.#verdict = message;
    } else {
      const isErase = message.type === "erase";
      const strokes = new Set(isErase ? message.strokes.map(({ stroke }) => stroke) : message.strokes);
      this.#styles = this.#styles.filter((style) => !style.strokes.some((id) => strokes.has(id)));
      if (!isErase && message.script) this.#styles.push(message);
    }
    // A verdict follows its styles, but is not sent again if it is the same.
    if (message.type === "verdict" || this.#isShown) this.#update();
  }

  noteMatches({ held }) {
    if (held === this.#isInLibrary) return;
    this.#isInLibrary = held;
    if (held) this.#update();
  }

  /** Returns whether the error answers one of this panel's commands. */
  noteRefusal({ id }) {
    if (id === `advice-${this.#asks}` && this.#master) {
      this.#counsel.replaceChildren(say("No advice can be given just now."));
    }
    return String(id).startsWith("advice-");
  }

  reset() {
    this.#master = USUAL_MASTER;
    this.#isShown = false;
    this.#beside.remove(this.#panel);
  }

  /** The newest character, and whether the page is plainly Chinese, or has gone over to words. */
  get reading() {
    const { script, characters = 0, others = 0 } = this.#verdict ?? {};
    // A lone stroke is more often an underline than 一.
    const counted = this.#styles.filter((style) => style.strokes.length > 1);
    const isPlain = counted.length > 2 || counted.flatMap((style) => style.strokes).length >= LEAST_STROKES;
    const isChinese = Boolean(script) && (isPlain || this.#isInLibrary || Boolean(USUAL_MASTER));
    return { newest: this.#styles.at(-1), isChinese, isWords: others > characters + 1 };
  }

  #update() {
    const { isChinese, isWords } = this.reading;
    if (isChinese && !this.#isDismissed) {
      this.#isShown = true;
      this.#beside.add(this.#panel);
    } else if (this.#isShown && isWords) {
      this.#isShown = false;
      this.#beside.removeWhenStill(this.#panel);
    }
    this.#draw();
    if (this.#isShown) this.#ask();
  }

  #draw() {
    const newest = this.#styles.at(-1);
    const page = this.#verdict?.script ? this.#verdict : null;
    this.#title.textContent = say(SCRIPTS.get(newest?.script) ?? "Script");
    for (const [script, bar] of this.#bars) {
      fill(bar, newest?.probabilities[script]);
      bar.style.setProperty("--page", page?.probabilities[script] ?? 0);
      bar.classList.toggle("best", script === newest?.script);
    }
    this.#panel.classList.toggle("undecided", !page);
    this.#ofPage.textContent = page ? say("This page: {}", say(SCRIPTS.get(page.script))) : "";
    if (!newest) this.#counsel.replaceChildren(say("Write a character to see its script."));
  }

  /** The first answer says who is enrolled. */
  #ask() {
    const master = this.#masters.includes(this.#master) ? this.#master : null;
    this.#send({ type: "advice", id: `advice-${++this.#asks}`, master });
  }

  #advise({ masters, master, strokes, score, reasons }) {
    if (masters.join("\n") !== this.#masters.join("\n")) {
      this.#masters = masters;
      const options = masters.map((name) => new Option(name, name));
      this.#choice.replaceChildren(new Option(say("Choose a master…"), ""), ...options);
      this.#chooser.hidden = masters.length === 0;
      if (masters.includes(this.#master)) this.#ask();
    }
    this.#choice.value = masters.includes(this.#master) ? this.#master : "";
    if (this.#styles.length === 0) return;
    if (master !== this.#master || strokes.length === 0) return this.#counsel.replaceChildren();
    const language = document.documentElement.lang.slice(0, 2);
    const items = reasons.map(({ advice, difference }) =>
      Object.assign(make("li", "", advice[language]), { title: difference[language] }),
    );
    const opening = score !== null && score >= 0 ? say("This is close to the master's hand.") : say("To get closer:");
    const closeness = makeBar(say("Closeness"));
    fill(closeness, 0.5 + Math.atan(score) / Math.PI); // a half at the threshold, and a beginner still sees it move
    const parts = [make("div", "bars closeness", closeness), make("p", "", opening), make("ul", "", ...items)];
    this.#counsel.replaceChildren(...parts.slice(score === null ? 1 : 0));
  }
}

function makeBar(label) {
  const track = make("span", "track", make("span", "fill"), make("span", "mark"));
  return make("div", "bar", make("span", "", label), track, make("output"));
}

function fill(bar, share) {
  bar.style.setProperty("--character", share ?? 0);
  bar.lastChild.value = share === undefined ? "" : `${Math.round(100 * share)}%`;
}
