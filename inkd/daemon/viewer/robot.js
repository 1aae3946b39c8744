// The robot's panel: its state and backlog, and the buttons that arm and stop it.

import { SimArm } from "./arm.js";
import { make, setText } from "./dom.js";
import { say } from "./words.js";

const STATES = {
  starting: "Getting ready",
  disarmed: "Disarmed",
  needs_origin: "Needs its origin",
  armed: "Armed",
  drawing: "Drawing",
  paused: "Paused",
  waiting_for_paper: "Waiting for paper",
  unknown: "No connection",
};
const HINTS = {
  disarmed: "It draws only what is written after you arm it.",
  needs_origin: "It does not know where it is. Home it, or touch the origin with inkd robot.",
  waiting_for_paper: "Put in a new sheet, and it goes on.",
};
// The one way on from each state, beside Stop.
const NEXT = {
  starting: ["arm", "Arm"],
  unknown: ["arm", "Arm"],
  disarmed: ["arm", "Arm"],
  needs_origin: ["home", "Home"],
  armed: ["pause", "Pause"],
  drawing: ["pause", "Pause"],
  paused: ["resume", "Resume"],
  waiting_for_paper: ["resume", "Paper changed"],
};
const BEADS = 24;
// A double click on Pause must not resume, nor one on Arm pause.
const RELABELLED_MS = 400;
const STOP_MS = 3000;

export class RobotPanel {
  #beside;
  #arm = new SimArm();
  #state = make("span", "state");
  #count = make("output");
  #beads = make("span", "beads", ...Array.from({ length: BEADS }, () => make("i")));
  #backlog = make("p", "backlog", this.#beads, this.#count);
  #job = make("progress");
  #hint = make("p", "hint");
  #fault = make("p", "fault");
  #next = make("button", "next");
  #stop = make("button", "stop", say("Stop"));
  #spareStop = make("button", "spare stop", say("Stop the robot"));
  #panel;

  constructor(beside, send, notice) {
    this.#beside = beside;
    const header = make("header", "", make("h2", "", say("Robot")), this.#state);
    const buttons = make("div", "buttons", this.#next, this.#stop);
    // The buttons come before all that changes height, so that Stop stays under the hand.
    const parts = [header, buttons, this.#arm.element, this.#backlog, this.#job, this.#fault, this.#hint];
    this.#panel = make("section", "panel robot", ...parts);
    this.#state.role = "status";
    this.#fault.role = "alert";
    this.#job.ariaLabel = say("Job");
    let clickedMs = -Infinity;
    this.#next.onclick = ({ timeStamp, detail }) => {
      if (detail > 1 && timeStamp - clickedMs < RELABELLED_MS) return;
      clickedMs = timeStamp;
      send({ type: "robot", action: this.#next.value });
    };
    // By both ways, since the websocket may be lost without anyone knowing yet.
    this.#stop.onclick = this.#spareStop.onclick = () => {
      send({ type: "robot", action: "stop" });
      const warn = () => notice.flash(say("Stop did not reach inkd. Use the robot's own switch."));
      fetch("/robot/stop", { method: "POST", signal: AbortSignal.timeout(STOP_MS) }).catch(warn);
    };
    // Among other panels, Stop can be scrolled out of sight.
    this.#spareStop.hidden = true;
    document.querySelector("main").append(this.#spareStop);
    const offerSpare = (changes) => (this.#spareStop.hidden = changes.at(-1).intersectionRatio > 0.7);
    new IntersectionObserver(offerSpare, { threshold: 0.7 }).observe(this.#stop);
  }

  show(robot, user, isConnected) {
    const showsArm = robot?.kind === "sim" && user !== "watcher";
    const state = isConnected ? robot?.state : "unknown";
    this.#arm.follow(showsArm && state, showsArm);
    if (!robot || !user) {
      if (this.#panel.isConnected) this.#beside.remove(this.#panel);
      return;
    }
    const { backlog, job, fault, reason } = robot;
    const [action, label] = NEXT[state];
    const isOwner = user === "owner";
    this.#panel.dataset.state = state;
    setText(this.#state, say(STATES[state]));
    setText(this.#next, say(label));
    Object.assign(this.#next, { value: action, hidden: !isOwner, disabled: ["starting", "unknown"].includes(state) });

    this.#backlog.hidden = ["starting", "disarmed", "unknown"].includes(state);
    const waiting = backlog === 1 ? say("1 stroke to draw") : say("{} strokes to draw", backlog);
    setText(this.#count, backlog ? waiting : say("Nothing waiting"));
    [...this.#beads.children].forEach((bead, index) => bead.classList.toggle("full", index < backlog));
    Object.assign(this.#job, { hidden: !job, max: job?.duration_s || 1, value: job?.done_s ?? 0 });

    // The reason is in the daemon's own words, and names devices, so an audience is spared it.
    this.#fault.hidden = !(fault && isOwner);
    if (this.#fault.dataset.reason !== reason) {
      this.#fault.dataset.reason = reason;
      this.#fault.replaceChildren(say("It stopped, and has been disarmed."), make("small", "", reason ?? ""));
    }
    this.#hint.hidden = !isOwner || fault || !HINTS[state];
    setText(this.#hint, say(HINTS[state] ?? ""));
    if (!this.#panel.isConnected) this.#beside.add(this.#panel);
  }
}
