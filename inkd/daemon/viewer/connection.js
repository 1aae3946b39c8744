// The websocket to the daemon, opened again whenever it is lost.

import { askAccess, token } from "./access.js";

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 4000;
// A browser can take minutes to notice that Wi-Fi has gone, so silence is asked about.
const IDLE_MS = 10_000;
const QUIET_MS = 400;
const ANSWER_MS = 5000;
const GOING_AWAY = 1001;
// The daemon answers whatever has an id, if only by refusing it.
const PROBE = { type: "ping", id: "ping" };

export class Connection {
  #name = crypto.getRandomValues(new Uint32Array(4)).join("-");
  #socket = null;
  #retryMs = FIRST_RETRY_MS;
  #isClosed = false;
  #unansweredSinceMs = Infinity;
  #silence;
  #isProbed;
  #topics;
  #onMessage;
  #onLost;
  #onAccess;

  constructor({ topics, isProbed = true, onMessage, onLost, onAccess }) {
    this.#topics = topics;
    this.#isProbed = isProbed;
    this.#onMessage = onMessage;
    this.#onLost = onLost;
    this.#onAccess = onAccess;
    this.#open();
  }

  get isOpen() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  /** Nothing has come for a while since a command went. */
  get isQuiet() {
    return performance.now() - this.#unansweredSinceMs > QUIET_MS;
  }

  /** With no connection the command is dropped: later it might land on another page. */
  send(command) {
    if (!this.isOpen) return;
    this.#socket.send(JSON.stringify(command));
    if (this.#unansweredSinceMs < Infinity) return;
    this.#unansweredSinceMs = performance.now();
    this.#probeAfter(QUIET_MS);
  }

  close() {
    this.#isClosed = true;
    this.#letGo();
  }

  async #open() {
    const access = await askAccess(ANSWER_MS);
    if (this.#isClosed) return;
    if (access.role || access.refusal) this.#onAccess?.(access);
    if (access.refusal) return;
    if (!access.role) return this.#retry();
    const scheme = location.protocol === "https:" ? "wss" : "ws";
    const query = new URLSearchParams({ format: "json", raw: 1, client: this.#name, token });
    if (this.#topics) query.set("topics", this.#topics);
    this.#socket = new WebSocket(`${scheme}://${location.host}/ws?${query}`);
    this.#socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      this.#unansweredSinceMs = Infinity;
      this.#probeAfter(IDLE_MS);
      if (message.type === "synced") this.#retryMs = FIRST_RETRY_MS;
      if (message.id !== PROBE.id) this.#onMessage(message);
    };
    this.#socket.onclose = ({ code }) => this.#retry(code === GOING_AWAY);
    this.#probeAfter(ANSWER_MS);
  }

  #probeAfter(waitMs) {
    if (!this.#isProbed) return;
    clearTimeout(this.#silence);
    this.#silence = setTimeout(() => {
      this.#unansweredSinceMs = Math.min(this.#unansweredSinceMs, performance.now());
      this.send(PROBE);
      this.#silence = setTimeout(() => this.#retry(), ANSWER_MS);
    }, waitMs);
  }

  #letGo() {
    clearTimeout(this.#silence);
    this.#unansweredSinceMs = Infinity;
    if (this.#socket) Object.assign(this.#socket, { onmessage: null, onclose: null }).close();
    this.#socket = null;
  }

  #retry(hasEnded = false) {
    this.#letGo();
    // The spread keeps a classroom of viewers from coming back all at once.
    setTimeout(() => this.#open(), this.#retryMs * (0.75 + Math.random() / 2));
    this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
    this.#onLost?.(hasEnded);
  }
}
