// Tells a writing finger from the hand that rests on the glass beside a stylus.

const WIDEST_FINGER_PX = 90; // tablets report a thumb at up to about 80
const AFTER_STYLUS_MS = 700;
const SILENT_STYLUS_MS = 5000; // not every browser says when a stylus has left

export class PalmGuard {
  hasSeenStylus = false;
  #blockedUntilMs = -Infinity;

  /** Takes every pointer event of a stylus, hovering or down. */
  noteStylus(event) {
    const hasLeft = event.type === "pointerleave" || event.type === "pointercancel";
    this.hasSeenStylus = true;
    this.#blockedUntilMs = event.timeStamp + (hasLeft ? AFTER_STYLUS_MS : SILENT_STYLUS_MS);
  }

  isPalm(event) {
    const isBesideStylus = event.pointerType === "touch" && event.timeStamp < this.#blockedUntilMs;
    return isBesideStylus || isLargeContact(event);
  }
}

export function isLargeContact({ pointerType, width, height }) {
  return pointerType === "touch" && Math.max(width, height) > WIDEST_FINGER_PX;
}
