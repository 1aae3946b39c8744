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

/** A replay's or a lesson's `points`, as strokes. */
export function strokesOf(points, counts) {
  let first = 0;
  return counts.map((count) => points.slice(first, (first += count)));
}

export function isSameRow(a, b) {
  return a === b || a.every((value, column) => value === b[column]);
}

export function intersection(a, b) {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

export function isEmpty(box) {
  return !(box.left < box.right && box.top < box.bottom);
}

export function grown({ left, top, right, bottom }, by) {
  return { left: left - by, top: top - by, right: right + by, bottom: bottom + by };
}

/** The whole pixels that ink in `box` can touch. A patch of part pixels would show a seam. */
export function toPixels(box, pxPerMm) {
  return {
    left: Math.floor(box.left * pxPerMm) - 1,
    top: Math.floor(box.top * pxPerMm) - 1,
    right: Math.ceil(box.right * pxPerMm) + 1,
    bottom: Math.ceil(box.bottom * pxPerMm) + 1,
  };
}

/** The squares of a grid that `box` reaches into, row by row, as `{ key, box }`. */
export function cellsIn(box, size) {
  const cells = [];
  if (isEmpty(box)) return cells;
  for (let top = Math.floor(box.top / size) * size; top < box.bottom; top += size) {
    for (let left = Math.floor(box.left / size) * size; left < box.right; left += size) {
      const key = (top / size) * 2 ** 20 + left / size;
      cells.push({ key, box: { left, top, right: left + size, bottom: top + size } });
    }
  }
  return cells;
}
