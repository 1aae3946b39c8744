// The websocket to the daemon, opened again whenever it is lost.

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 4000;

export class Connection {
  #socket;
  #retryMs = FIRST_RETRY_MS;
  #onMessage;
  #onLost;

  constructor({ onMessage, onLost }) {
    this.#onMessage = onMessage;
    this.#onLost = onLost;
    this.#open();
  }

  /** With no connection the command is dropped: later it might land on another page. */
  send(command) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(command));
  }

  #open() {
    const scheme = location.protocol === "https:" ? "wss" : "ws";
    this.#socket = new WebSocket(`${scheme}://${location.host}/ws?format=json&raw=1`);
    this.#socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.type === "synced") this.#retryMs = FIRST_RETRY_MS;
      this.#onMessage(message);
    };
    this.#socket.onclose = () => {
      // The spread keeps a classroom of viewers from coming back all at once.
      setTimeout(() => this.#open(), this.#retryMs * (0.75 + Math.random() / 2));
      this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
      this.#onLost();
    };
  }
}
