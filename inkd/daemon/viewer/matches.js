// The panel of the library's matches for the character just written.

import { SCRIPTS } from "./beside.js";
import { closeButton, make } from "./dom.js";
import { Replay } from "./replay.js";
import { say } from "./words.js";

export class Matches {
  #beside;
  #send;
  #panel = make("section", "panel matches");
  #verdict = make("p", "verdict");
  #advice = make("small", "advice");
  #ghost = make("span", "glyph");
  #sheet = make("button", "sheet squared");
  #caption = make("figcaption");
  #progress = make("p", "progress");
  #list = make("div", "list");
  #replay;
  #chosen = null;
  #asks = 0;
  #awaited = null; // the id of the command whose answer is wanted
  #isDismissed = false;

  constructor(beside, send) {
    this.#beside = beside;
    this.#send = send;
    const canvas = make("canvas");
    this.#replay = new Replay(canvas, (stroke, count) => {
      const isOver = stroke > count;
      const inferred = say("Strokes and their order are inferred.");
      this.#progress.textContent = isOver ? inferred : say("Stroke {}", `${stroke} / ${count}`);
    });
    const close = closeButton(() => {
      this.#isDismissed = true;
      this.reset();
    });
    this.#verdict.role = "status";
    this.#sheet.append(make("span", "enlarged", this.#ghost), canvas);
    this.#sheet.addEventListener("click", () => this.#ask());
    const heading = make("header", "", make("h2", "", say("In the library")), close);
    const figure = make("figure", "", this.#sheet, this.#caption);
    this.#panel.append(heading, this.#verdict, this.#advice, figure, this.#progress, this.#list);
  }

  show({ strokes, library, held, matches }) {
    if (this.#isDismissed || !(library || strokes.length)) return this.reset();
    this.#panel.classList.toggle("bare", !library);
    this.#beside.add(this.#panel);

    const [verdict, advice] = verdictOn(strokes, library, held);
    this.#verdict.textContent = say(verdict);
    this.#advice.textContent = advice ? say(advice) : "";
    this.#panel.classList.toggle("lacking", matches.length > 0 && !held);
    this.#list.replaceChildren(...matches.map((match) => this.#tile(match)));
    // A replay goes on while the writer copies it.
    const isWatching = matches.length > 0 && (this.#awaited || this.#replay.isPlaying);
    this.#choose(isWatching ? this.#chosen : (matches[0] ?? null), isWatching);
  }

  play(message) {
    if (!this.#awaited || message.match !== this.#chosen.id) return;
    this.#awaited = null;
    this.#sheet.dataset.state = "playing";
    this.#replay.play(message);
  }

  /** Returns whether the error answers one of this panel's commands. */
  noteRefusal({ id }) {
    if (id && id === this.#awaited) {
      this.stop();
      this.#progress.textContent = say("Its strokes could not be found.");
    }
    return String(id).startsWith("replay-");
  }

  stop() {
    this.#awaited = null;
    this.#replay.clear();
    this.#sheet.dataset.state = "still";
    this.#progress.textContent = "";
  }

  reset() {
    this.stop();
    this.#beside.remove(this.#panel);
  }

  #tile(match) {
    const picture = make("span", "glyph");
    picture.style.maskImage = imageOf(match);
    const tile = make("button", "match", picture, make("span", "label", whoseOf(match)));
    tile.value = match.id;
    tile.title = [match.character, match.calligrapher, match.work].filter(Boolean).join(" · ");
    tile.ariaLabel = say("Watch {} being written", tile.title);
    tile.addEventListener("click", () => {
      this.#choose(match);
      this.#ask();
    });
    return tile;
  }

  #choose(match, keepsPlaying = false) {
    this.#chosen = match;
    if (!keepsPlaying) this.stop();
    for (const tile of this.#list.children) tile.ariaPressed = tile.value === String(match?.id);
    this.#sheet.disabled = !match;
    this.#sheet.ariaLabel = say("Watch {} being written", match?.character ?? "");
    this.#ghost.hidden = !match;
    this.#caption.replaceChildren();
    if (!match) return;
    this.#ghost.style.maskImage = imageOf(match);
    const details = [scriptOf(match), match.work].filter(Boolean).join(" · ");
    const name = make("strong", "", [match.character, match.calligrapher].filter(Boolean).join(" "));
    this.#caption.append(name, make("span", "", details));
  }

  #ask() {
    this.#replay.clear();
    this.#awaited = `replay-${++this.#asks}`;
    this.#sheet.dataset.state = "waiting";
    this.#progress.textContent = say("Finding its strokes…");
    this.#send({ type: "replay", id: this.#awaited, match: this.#chosen.id });
  }
}

function verdictOn(strokes, library, held) {
  if (library === null) return ["The library cannot be read.", "The log of inkd says why."];
  if (!library) return ["The library is empty.", "Add pictures or a font with: inkd library add"];
  if (strokes.length === 0) return ["Write a character to see it in other hands."];
  if (held) return ["Choose one to watch it being written."];
  return ["The library does not seem to have this character. These look most like it."];
}

const imageOf = ({ image }) => `url("data:image/png;base64,${image}")`;
const scriptOf = ({ script }) => (SCRIPTS.has(script) ? say(SCRIPTS.get(script)) : script);
const whoseOf = (match) => match.calligrapher ?? match.work ?? scriptOf(match) ?? match.character ?? "";
