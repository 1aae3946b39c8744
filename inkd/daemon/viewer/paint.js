// Puts shapes on a canvas. Each is laid down once, so translucent ink does not darken where a
// stroke crosses itself.

import { Brushwork } from "./brushwork.js";
import { channelsOf } from "./colors.js";
import { CELL_PX } from "./grain.js";
import { intersection, toPixels } from "./rows.js";

/** Replaces what is in `box`, in whole pixels, by `shapes`, which are given bottom first. */
export function paint(context, box, pxPerMm, shapes) {
  const area = [box.left, box.top, box.right - box.left, box.bottom - box.top];
  context.clearRect(...area);
  if (shapes.length === 0) return;
  context.save();
  context.beginPath();
  context.rect(...area);
  context.clip();
  let wash = null; // brush strokes that follow one another go to the canvas together
  for (const shape of shapes) {
    if (shape instanceof Brushwork) {
      wash ??= new ImageData(area[2], area[3]);
      addTo(wash, box, pxPerMm, shape);
      continue;
    }
    if (wash) lay(context, wash, box);
    wash = null;
    context.save();
    context.scale(pxPerMm, pxPerMm);
    context.fillStyle = shape.color;
    context.fill(shape.path);
    context.restore();
  }
  if (wash) lay(context, wash, box);
  context.restore();
}

function addTo({ data, width }, box, pxPerMm, shape) {
  const [red, green, blue, alpha] = channelsOf(shape.color);
  const reach = intersection(box, toPixels(shape.box, pxPerMm));
  for (const { box: cell, alphas } of shape.cellsIn(reach, pxPerMm)) {
    const { left, top, right, bottom } = intersection(reach, cell);
    for (let y = top; y < bottom; y++) {
      let from = (y - cell.top) * CELL_PX + left - cell.left;
      let to = 4 * ((y - box.top) * width + left - box.left);
      for (let x = left; x < right; x++, from++, to += 4) {
        if (alphas[from] === 0) continue;
        const added = (alphas[from] * alpha) / 255;
        const total = added + data[to + 3] * (1 - added / 255);
        data[to + 3] = total;
        if (data[to] === red && data[to + 1] === green && data[to + 2] === blue) continue;
        const share = added / total;
        data[to] += share * (red - data[to]);
        data[to + 1] += share * (green - data[to + 1]);
        data[to + 2] += share * (blue - data[to + 2]);
      }
    }
  }
}

/** `putImageData` alone would replace the ink beneath. */
function lay(context, image, { left, top }) {
  const sheet = new OffscreenCanvas(image.width, image.height);
  sheet.getContext("2d").putImageData(image, 0, 0);
  context.drawImage(sheet, left, top);
}
