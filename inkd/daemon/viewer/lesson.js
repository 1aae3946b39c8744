// On the stage: a character to trace, stroke by stroke, and then how close the visitor came.

import { Copybook } from "./copybook.js";
import { byId, closeButton, make } from "./dom.js";
import { compare, evenly, progress } from "./likeness.js";
import { strokesOf } from "./rows.js";
import { say } from "./words.js";

// For a stage that has a tablet, and nothing to click with.
const OPENS_ITSELF = new URLSearchParams(location.search).has("trace");
const ABANDONED_MS = 60_000;
const WORKS_PEN = "work";

export class Lesson {
  isOpen = false;
  #beside;
  #send;
  #onToggle;
  #copybook;
  #button = byId("trace");
  #panel = make("section", "panel lesson");
  #body = make("div", "body");
  #another = button(say("Another character"), () => this.#ask(this.#number + 1));
  #again = button(say("Try again"), () => this.#startAfresh());
  #page = null;
  #ink = new Map(); // the page's raw strokes
  #earlier = new Set(); // those that were there before this attempt
  #exhibit = null;
  #isOffered = false;
  #isToOpen = OPENS_ITSELF;
  #number = 0;
  #asks = 0;
  #lesson = null;
  #timer;

  constructor({ beside, view, send, onToggle }) {
    this.#beside = beside;
    this.#send = send;
    this.#onToggle = onToggle;
    this.#copybook = new Copybook(view);
    const close = closeButton(() => this.#toggle(false));
    this.#button.addEventListener("click", () => this.#ask(this.#number));
    this.#body.role = "status";
    const heading = make("header", "", make("h2", "", say("Trace it")), close);
    this.#panel.append(heading, this.#body, make("div", "actions", this.#again, this.#another));
  }

  offer(isOffered, exhibit) {
    if (this.#isOffered && !isOffered && !this.#lesson) this.reset(); // its answer is lost
    this.#isOffered = isOffered;
    this.#exhibit = exhibit?.state ?? null;
    document.body.dataset.exhibit = this.#exhibit ?? "";
    this.#button.hidden = !isOffered || this.isOpen;
    if (isOffered && this.#isToOpen) this.#ask(this.#number);
  }

  /** An exhibit's next visitor gets the next character. */
  reset() {
    this.#number += this.#lesson ? 1 : 0;
    this.#toggle(false);
    this.#isToOpen = OPENS_ITSELF;
  }

  openPage(page) {
    this.#page = page.id;
    this.#ink.clear();
    this.#copybook.openPage(page);
    this.#follow();
  }

  layOut() {
    this.#copybook.layOut();
  }

  begin({ points, counts, ...labels }) {
    if (!this.isOpen) return;
    const strokes = strokesOf(points, counts);
    this.#lesson = { ...labels, strokes, model: strokes.map(evenly) };
    this.#another.hidden = labels.lessons < 2;
    this.#startAfresh();
  }

  apply(message) {
    if (message.page !== this.#page || message.pen === WORKS_PEN) return;
    if (message.type === "erase") for (const { stroke } of message.strokes) this.#ink.delete(stroke);
    else if (this.#ink.has(message.stroke)) return;
    else this.#ink.set(message.stroke, message.raw ?? message.points);
    this.#follow();
  }

  /** Returns whether the error answers one of this panel's commands. */
  noteRefusal({ id }) {
    if (id === `lesson-${this.#asks}`) {
      this.#body.replaceChildren(say("Its strokes could not be found."));
      this.#another.hidden = false;
    }
    return String(id).startsWith("lesson-");
  }

  #toggle(isOpen) {
    this.isOpen = isOpen;
    this.#lesson = null;
    this.#isToOpen = false;
    this.#button.hidden = !this.#isOffered || isOpen;
    this.#again.hidden = this.#another.hidden = true;
    this.#copybook.show([]);
    document.body.dataset.lesson = isOpen ? "tracing" : "";
    if (isOpen) this.#beside.add(this.#panel, { atOnce: true });
    else this.#beside.remove(this.#panel);
    this.#onToggle();
    // A visit that never began does not end, and the works must come back.
    clearTimeout(this.#timer);
    if (!isOpen || OPENS_ITSELF) return;
    this.#timer = setTimeout(() => this.#exhibit === "idle" && this.reset(), ABANDONED_MS);
  }

  #ask(number) {
    this.#number = number;
    this.#toggle(true);
    this.#body.replaceChildren(say("Finding its strokes…"));
    this.#send({ type: "lesson", id: `lesson-${++this.#asks}`, number });
  }

  /** At an exhibit a new page would end the visit. Elsewhere the old one is kept. */
  #startAfresh() {
    const strokes = [...this.#ink.keys()];
    this.#earlier = new Set(strokes);
    if (strokes.length > 0) this.#send(this.#exhibit ? { type: "erase", strokes } : { type: "new_page" });
    this.#follow();
  }

  #follow() {
    if (!this.#lesson) return;
    const { strokes, model, character, calligrapher, lessons } = this.#lesson;
    const own = [...this.#ink].filter(([id]) => !this.#earlier.has(id));
    const written = own.map(([, rows]) => evenly(this.#copybook.onModel(rows)));
    const { tracers, next, hasMissed } = progress(model, written);
    const name = make("p", "name", make("strong", "", character ?? ""), calligrapher ?? "");
    if (!lessons) name.append(say("It means “forever”, and holds the eight basic strokes."));
    this.#again.hidden = written.length === 0;
    document.body.dataset.lesson = next < 0 ? "compared" : "tracing";
    if (next < 0) {
      const { closeness, stroke, remark } = compare(model, written, tracers);
      this.#copybook.show(strokes, stroke);
      this.#body.replaceChildren(name, dial(closeness), make("p", "remark", say(remark, stroke + 1)));
      return;
    }
    this.#copybook.show(strokes, next, true);
    const steps = model.map((_, i) => make("span", i < next ? "done" : i === next ? "next" : ""));
    const hint = hasMissed
      ? say("Not quite. Begin at the red dot, and stay on the red stroke.")
      : say("Begin at the red dot, and follow the arrow. Take your time.");
    const note = lessons
      ? make("small", "", say("Strokes and their order are inferred."))
      : make("small", "filling", say("For more characters, add pictures or a font with: inkd library add"));
    const count = make("p", "count", say("Stroke {}", `${next + 1} / ${model.length}`));
    this.#body.replaceChildren(name, count, make("div", "steps", ...steps), make("p", "hint", hint), note);
  }
}

function button(label, onClick) {
  const element = make("button", "", label);
  element.addEventListener("click", onClick);
  return element;
}

function dial(closeness) {
  const praise = closeness > 0.9 ? say("Beautifully done!") : closeness > 0.65 ? say("Well done!") : say("A good start!");
  const ring = make("output", "dial", `${Math.round(100 * closeness)}%`);
  ring.style.setProperty("--closeness", closeness);
  return make("div", "result", ring, make("p", "", make("strong", "", praise), say("Closeness to the model")));
}
