// Puts shapes on a canvas.

/** Replaces what is in `box`, in whole pixels, by `shapes`, which are given bottom first. */
export function paint(context, box, scale, shapes) {
  const area = [box.left, box.top, box.right - box.left, box.bottom - box.top];
  context.clearRect(...area);
  if (shapes.length === 0) return;
  context.save();
  context.beginPath();
  context.rect(...area);
  context.clip();
  context.scale(scale, scale);
  for (const shape of shapes) {
    context.fillStyle = shape.color;
    context.fill(shape.path);
  }
  context.restore();
}
