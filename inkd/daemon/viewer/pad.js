// Sends what a mouse, a finger or a stylus writes on the paper to the daemon, as `pen` commands.

import { PalmGuard, isLargeContact } from "./palm.js";

const PEN_NAMES = { mouse: "mouse", touch: "finger", pen: "stylus" };
const TIP_BUTTON = 1; // bits of `buttons`
const ERASER_BUTTON = 32;
const PLAIN_PRESSURE = 0.5;
const PALM_LEAD_MS = 1000; // how long before its stylus a hand may land
const PALM_BOUNCE_MS = 300;
// Only on the daemon's own machine can the pointer be a tablet that the daemon reads too.
const IS_LOCAL = /^(127\.[\d.]+|\[::1\]|(.+\.)?localhost)$/.test(location.hostname);

export class Pad {
  isErasing = false;
  #strokes = new Map(); // pen name -> its open stroke
  #palmGuard = new PalmGuard();
  #stylusHasPressure = false;
  #element;
  #view;
  #send;

  constructor({ element, paper, view, send }) {
    this.#element = element;
    this.#view = view;
    this.#send = send;

    // On the whole document: a stylus over the toolbar still has its hand on the paper.
    for (const type of ["pointerdown", "pointermove", "pointerleave", "pointercancel"]) {
      document.documentElement.addEventListener(type, (event) => this.#watchStylus(event));
    }
    paper.addEventListener("pointerdown", (event) => this.#begin(event));
    element.addEventListener("pointermove", (event) => this.#continue(event));
    for (const type of ["pointerup", "pointercancel", "lostpointercapture"]) {
      element.addEventListener(type, (event) => this.#end(event));
    }
    element.addEventListener("contextmenu", (event) => event.preventDefault());
  }

  #watchStylus(event) {
    if (event.pointerType !== "pen") return;
    this.#palmGuard.noteStylus(event);
    const touch = this.#strokes.get(PEN_NAMES.touch);
    if (!touch) return;
    const isRecent = event.timeStamp - touch.startedMs < PALM_LEAD_MS;
    if (isRecent || event.type === "pointerdown") this.#takeBack(touch);
  }

  #begin(event) {
    if (!isDown(event) || this.#palmGuard.isPalm(event)) return;
    const pen = PEN_NAMES[event.pointerType] ?? PEN_NAMES.mouse;
    const open = this.#strokes.get(pen);
    if (open && !open.closing) return; // a second finger
    if (open) this.#close(open, { up: true });

    const tool = this.isErasing || event.buttons & ERASER_BUTTON ? "eraser" : "pen";
    const stroke = { pen, tool, pointerId: event.pointerId, startedMs: event.timeStamp };
    this.#strokes.set(pen, stroke);
    this.#element.setPointerCapture(event.pointerId);
    this.#write(stroke, [event]);
  }

  #continue(event) {
    const stroke = this.#strokeOf(event);
    if (!stroke) return;
    // Lifting the tip while another button is held comes as a move.
    if (!isDown(event)) return this.#end(event);
    // A palm lands with its edge first, and then spreads.
    if (isLargeContact(event)) return this.#takeBack(stroke);
    const coalesced = event.getCoalescedEvents?.() ?? [];
    this.#write(stroke, coalesced.length > 0 ? coalesced : [event]);
  }

  #end(event) {
    const stroke = this.#strokeOf(event);
    if (!stroke) return;
    const close = () => this.#close(stroke, { up: true });
    // Only an open stroke can be taken back, and a palm may bounce before its stylus arrives.
    if (event.pointerType === "touch" && this.#palmGuard.hasSeenStylus) {
      stroke.closing = setTimeout(close, PALM_BOUNCE_MS);
    } else {
      close();
    }
  }

  #takeBack(stroke) {
    this.#close(stroke, { cancel: true });
  }

  #close({ pen, tool, closing }, ending) {
    clearTimeout(closing);
    this.#strokes.delete(pen);
    this.#send({ type: "pen", pen, tool, points: [], ...ending });
  }

  #strokeOf({ pointerId }) {
    const strokes = [...this.#strokes.values()];
    return strokes.find((stroke) => stroke.pointerId === pointerId && !stroke.closing);
  }

  #write({ pen, tool }, events) {
    this.#view.hold();
    const { left, top } = this.#element.getBoundingClientRect();
    const points = events.map((event) => [
      ...this.#view.toMm(event.clientX - left, event.clientY - top),
      event.timeStamp / 1000,
      this.#pressureOf(event),
      event.tiltX ?? 0,
      event.tiltY ?? 0,
    ]);
    const pointer = IS_LOCAL && pen !== PEN_NAMES.touch;
    this.#send({ type: "pen", pen, tool, points, up: false, pointer });
  }

  /** What touch screens call pressure is 0, 1 or the contact's size, and some styluses give 0. */
  #pressureOf({ pointerType, pressure }) {
    if (pointerType !== "pen") return PLAIN_PRESSURE;
    this.#stylusHasPressure ||= pressure > 0;
    return this.#stylusHasPressure ? pressure : PLAIN_PRESSURE;
  }
}

function isDown(event) {
  return (event.buttons & (TIP_BUTTON | ERASER_BUTTON)) !== 0;
}
