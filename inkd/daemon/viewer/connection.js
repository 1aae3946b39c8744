// The websocket to the daemon, opened again whenever it is lost.

import { askAccess, token } from "./access.js";

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 4000;

export class Connection {
  #socket;
  #retryMs = FIRST_RETRY_MS;
  #isClosed = false;
  #topics;
  #onMessage;
  #onLost;
  #onAccess;

  constructor({ topics, onMessage, onLost, onAccess }) {
    this.#topics = topics;
    this.#onMessage = onMessage;
    this.#onLost = onLost;
    this.#onAccess = onAccess;
    this.#open();
  }

  /** With no connection the command is dropped: later it might land on another page. */
  send(command) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(command));
  }

  close() {
    this.#isClosed = true;
    this.#socket?.close();
  }

  async #open() {
    const access = await askAccess();
    if (this.#isClosed) return;
    if (access.role || access.refusal) this.#onAccess?.(access);
    if (access.refusal) return;
    if (!access.role) return this.#retry();
    const scheme = location.protocol === "https:" ? "wss" : "ws";
    const query = new URLSearchParams({ format: "json", raw: 1, token });
    if (this.#topics) query.set("topics", this.#topics);
    this.#socket = new WebSocket(`${scheme}://${location.host}/ws?${query}`);
    this.#socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.type === "synced") this.#retryMs = FIRST_RETRY_MS;
      this.#onMessage(message);
    };
    this.#socket.onclose = () => this.#retry();
  }

  #retry() {
    if (this.#isClosed) return;
    // The spread keeps a classroom of viewers from coming back all at once.
    setTimeout(() => this.#open(), this.#retryMs * (0.75 + Math.random() / 2));
    this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
    this.#onLost?.();
  }
}
