// The wall: a tile for each station, as large as the window allows.

import { Connection } from "../connection.js";
import { Notice } from "../notice.js";
import { Tile } from "./tile.js";

// As in wall.css.
const SHEET_SHAPE = 297 / 210;
const AROUND_SHEET_PX = { across: 12, down: 32 };
const NARROWEST_PX = 150; // below this the wall scrolls instead
const FRAME_MS = 10; // tiles that are not drawn by then go first in the next frame

const wall = document.getElementById("wall");
const notice = new Notice(document.getElementById("notice"));
const byName = new Intl.Collator("en", { numeric: true }).compare;
const tiles = new Map();
const undrawn = new Set();
let enlarged = null;
let isFrameRequested = false;

new Connection({
  isProbed: false,
  onMessage,
  onLost: () => showLoss("No connection to the wall. Trying again…"),
  onAccess: ({ refusal }) => refusal && showLoss(refusal),
});
new ResizeObserver(layOut).observe(wall);
addEventListener("keydown", (event) => event.key === "Escape" && enlarge(null));

function onMessage(message) {
  if (message.type === "wall") showStations(message);
  else tileOf(message.station).apply(message);
}

function showLoss(reason) {
  for (const tile of tiles.values()) tile.showState("offline");
  notice.set(reason);
}

function showStations({ connected, stations }) {
  for (const [name, tile] of tiles) {
    if (Object.hasOwn(stations, name)) continue;
    tile.remove();
    tiles.delete(name);
    enlarge(tile === enlarged ? null : enlarged);
  }
  for (const [name, state] of Object.entries(stations)) tileOf(name).showState(state);
  if (!connected) notice.set("No connection to the broker. Trying again…");
  else notice.set(tiles.size ? "" : "No stations yet. Start one with: inkd run --mqtt URL");
}

function tileOf(name) {
  if (tiles.has(name)) return tiles.get(name);
  const tile = new Tile(name, document.getElementById("tile"), requestFrame);
  const next = [...tiles.keys()].sort(byName).find((other) => byName(name, other) < 0);
  tiles.set(name, tile);
  tile.showState("syncing");
  tile.element.addEventListener("click", () => enlarge(tile === enlarged ? null : tile));
  wall.insertBefore(tile.element, tiles.get(next)?.element ?? null);
  enlarge(enlarged);
  return tile;
}

function enlarge(chosen) {
  enlarged = chosen;
  for (const tile of tiles.values()) {
    tile.element.hidden = enlarged !== null && tile !== enlarged;
    tile.element.ariaPressed = tile === enlarged;
  }
  layOut();
}

function layOut() {
  const count = enlarged ? 1 : tiles.size;
  const { clientWidth, clientHeight } = wall;
  const widthWith = (columns) => {
    const sheetHeight = clientHeight / Math.ceil(count / columns) - AROUND_SHEET_PX.down;
    return Math.min(clientWidth / columns, sheetHeight * SHEET_SHAPE + AROUND_SHEET_PX.across);
  };
  let columns = 1;
  for (let more = 2; more <= count; more++) if (widthWith(more) > widthWith(columns)) columns = more;
  let width = widthWith(columns);
  if (width < NARROWEST_PX) {
    columns = Math.max(Math.floor(clientWidth / NARROWEST_PX), 1);
    width = clientWidth / columns;
  }
  wall.style.setProperty("--columns", columns);
  wall.style.setProperty("--tile-width", `${Math.floor(width)}px`);
}

function requestFrame(tile) {
  undrawn.add(tile);
  if (!isFrameRequested) requestAnimationFrame(drawFrame);
  isFrameRequested = true;
}

function drawFrame() {
  const beganMs = performance.now();
  isFrameRequested = false;
  for (const tile of [...undrawn]) {
    const nowMs = performance.now();
    if (nowMs - beganMs > FRAME_MS) return requestFrame(tile);
    undrawn.delete(tile);
    if (tile.draw(nowMs)) requestFrame(tile);
  }
}
