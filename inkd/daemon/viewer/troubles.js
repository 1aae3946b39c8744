// What the daemon's state says is wrong, and which of it is worth a notice.

import { say } from "./words.js";

const DISMISSED_KEY = "inkd-dismissed";
const LASTING_FAULTS = ["denied", "unknown"];
const TABLET_FAULTS = {
  denied: ["No permission", "inkd has no permission to read {}."],
  failed: ["Tablet fault", "There is a problem with {}."],
  unknown: ["Tablet fault", "inkd does not know how to read {}."],
  unplugged: ["No tablet", "{} is unplugged. Plug it in again."],
};
const JOURNAL_FAULTS = {
  low: "The disk is nearly full. Make room, so that ink can be saved.",
  full: "The disk is full. Ink is kept in memory until there is room again.",
  failed: "The journal cannot be written.",
  damaged: "Some saved ink could not be read.",
};

/** `{label, text, detail, fault, key}`, or null if all is well or no tablet was asked for. */
export function tabletTrouble({ sources = [], tablets = [] }) {
  const found = [
    ...sources.flatMap((source) => source.tablets ?? [source]),
    ...tablets.filter(({ problem }) => problem).map((tablet) => ({ ...tablet, state: "failed" })),
  ];
  for (const [fault, [label, text]] of Object.entries(TABLET_FAULTS)) {
    const tablet = found.find(({ state }) => state === fault);
    if (!tablet) continue;
    const { name, problem } = tablet;
    return { label: say(label), text: say(text, name), detail: problem, fault, key: `${fault} ${name}` };
  }
  if (tablets.length > 0 || !sources.some(({ name }) => name === "auto")) return null;
  return {
    label: say("No tablet"),
    text: say("No tablet is plugged in."),
    detail: say("Plug one in at any time, or write here with a mouse, finger or stylus."),
  };
}

export class Troubles {
  #notice;
  #dismissed = new Set();
  #hadTablet = false;

  constructor(notice) {
    this.#notice = notice;
  }

  /** An audience is told only why the page stands still: the rest names files and commands. */
  show(state, hasAudience) {
    const pause = state.paused && { text: say("Paused. Nothing written now is shown or kept.") };
    const waiting = state.hasInkElsewhere && {
      text: say("What you wrote without a connection waits for its page. Turn back to it."),
      fault: "ink",
    };
    const troubles = [pause, waiting, ...(hasAudience ? forAudience(state) : forOwner(state))].filter(Boolean);
    // Once cured, a trouble is news again if it comes back.
    for (const text of this.#dismissed) {
      if (!troubles.some((trouble) => trouble.text === text)) this.#dismissed.delete(text);
    }
    const first = troubles.find(({ text }) => !this.#dismissed.has(text));
    const dismiss = () => {
      this.#dismissed.add(first.text);
      // Someone with a mouse may never cure it. The toolbar goes on naming it.
      if (LASTING_FAULTS.includes(first.fault)) localStorage.setItem(DISMISSED_KEY, first.key);
      this.show(state, hasAudience);
    };
    this.#notice.set(first?.text ?? "", { detail: first?.detail, onDismiss: first?.fault && dismiss });

    const hasTablet = state.tablets?.length > 0;
    if (this.#hadTablet && !hasTablet && !first && !hasAudience) {
      this.#notice.flash(say("The tablet has been unplugged."));
    }
    this.#hadTablet = hasTablet;
  }
}

function tabletFault(state) {
  const trouble = tabletTrouble(state);
  return trouble?.fault && trouble.key !== localStorage.getItem(DISMISSED_KEY) && trouble;
}

function forAudience(state) {
  const fault = !state.tablets?.length && tabletFault(state);
  return [fault && { ...fault, text: say("The tablet cannot be read."), detail: "" }];
}

function forOwner(state) {
  const { journal, hand, mode, tablets, neatener, pending } = state;
  return [
    journal?.error && {
      text: say(JOURNAL_FAULTS[journal.state]),
      detail: ["failed", "damaged"].includes(journal.state) ? journal.error : "",
      fault: "journal",
    },
    tabletFault(state),
    hand?.error && { text: say("Your hand is not being stored."), detail: hand.error, fault: "hand" },
    mode === "pointer" &&
      tablets?.length > 0 && {
        text: say("Pointer mode: the tablet's pen makes no ink. Choose Write, or press M."),
      },
    neatener === "starting" &&
      pending > 0 && { text: say("Getting ready. Your writing will be neatened in a moment.") },
  ];
}
