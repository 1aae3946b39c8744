// Runs in the viewer before its own scripts: plays messages into its websocket, a batch a frame.

window.WebSocket = class extends WebSocket {
  constructor(url) {
    super(url);
    window.socket ??= this;
    this.addEventListener("message", ({ data }) => {
      const message = JSON.parse(data);
      if (message.type === "hello") window.hello = message;
    });
  }
};

// The viewer's frames are run from here, so that one clock covers messages, script and paint.
const browsersFrame = requestAnimationFrame.bind(window);
const callbacks = [];
window.requestAnimationFrame = (callback) => {
  if (!window.isPlaying) return browsersFrame(callback);
  return callbacks.push(callback);
};

/** Each batch is a list of JSON texts, or of keys to press. Returns [script, whole] ms for each frame. */
window.play = async (batches) => {
  window.isPlaying = true;
  const durationsMs = [];
  for (let frame = 0; frame < batches.length || callbacks.length > 0; frame++) {
    const frameMs = await new Promise(browsersFrame);
    const startedMs = performance.now();
    for (const data of batches[frame] ?? []) {
      if (data.startsWith("{")) socket.dispatchEvent(new MessageEvent("message", { data }));
      else document.body.dispatchEvent(new KeyboardEvent("keydown", { key: data, bubbles: true }));
    }
    for (const callback of callbacks.splice(0)) callback(frameMs);
    const scriptMs = performance.now() - startedMs;
    // The next task starts when the browser has painted.
    await scheduler.postTask(() => {}, { priority: "user-blocking" });
    durationsMs.push([scriptMs, performance.now() - startedMs]);
  }
  window.isPlaying = false;
  return durationsMs;
};
