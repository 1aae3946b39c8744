// Rows of ink as they come in `points`, and the boxes around them. Lengths are page millimetres.

export const X = 0;
export const Y = 1;
export const T = 2;
export const WIDTH = 6;

export const NOWHERE = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };

export function boxAround(rows) {
  const box = { ...NOWHERE };
  for (const row of rows) {
    const radius = row[WIDTH] / 2;
    box.left = Math.min(box.left, row[X] - radius);
    box.top = Math.min(box.top, row[Y] - radius);
    box.right = Math.max(box.right, row[X] + radius);
    box.bottom = Math.max(box.bottom, row[Y] + radius);
  }
  return box;
}

export function union(a, b) {
  return {
    left: Math.min(a.left, b.left),
    top: Math.min(a.top, b.top),
    right: Math.max(a.right, b.right),
    bottom: Math.max(a.bottom, b.bottom),
  };
}

export function overlap(a, b) {
  return a.left <= b.right && b.left <= a.right && a.top <= b.bottom && b.top <= a.bottom;
}

export function mixRows(from, to, share) {
  return from.map((value, column) => value + share * (to[column] - value));
}
