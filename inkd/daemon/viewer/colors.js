// What colour ink has on each theme.

const LUMINANCE_WEIGHTS = [0.2126, 0.7152, 0.0722];
const DIMMEST_CHALK = 0.4; // relative luminance: 4.5 to 1 against any board darker than 0.05

/** `color` is `#rrggbbaa`, and so is the result. */
export function inkOn(theme, color) {
  if (theme !== "chalkboard") return color;
  let channels = channelsOf(color).slice(0, 3);
  // The hue is kept, so black turns white and navy the palest blue.
  const lift = 255 - Math.max(...channels);
  channels = channels.map((value) => value + lift);
  while (luminance(channels) < DIMMEST_CHALK) {
    channels = channels.map((value) => Math.ceil(value + (255 - value) / 16));
  }
  return `#${channels.map((value) => value.toString(16).padStart(2, "0")).join("")}${color.slice(7)}`;
}

/** Red, green, blue and alpha, from 0 to 255. */
export function channelsOf(color) {
  return [1, 3, 5, 7].map((at) => parseInt(color.slice(at, at + 2) || "ff", 16));
}

function luminance(channels) {
  return channels.reduce((sum, value, i) => sum + LUMINANCE_WEIGHTS[i] * (value / 255) ** 2.2, 0);
}
