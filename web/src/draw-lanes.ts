// Draws the rows in view. The work follows the number of pixels, not of operations: bars too thin to
// tell apart merge into one stretch, and the search jumps past those under it.
import { fitText, type Surface } from "./canvas";
import { isAnnotation, timeText } from "./data";
import { drawOrder } from "./draw-order";
import type { Row } from "./rows";
import type { Scene } from "./scene";
import { GUTTER, RULER } from "./viewport";

const THINNEST_BAR = 3;
const TICK_SPACING = 170;

function fillOf({ colours }: Surface, scene: Scene, bar: number): string {
  if (scene.blamed.has(bar)) return colours.blamed;
  if (isAnnotation(scene.timeline, bar)) return colours.annotation;
  const isOrdered = scene.timeline.orders.length === 0 || scene.orders.stepOf(bar) !== undefined;
  return isOrdered ? colours.ordered : colours.unordered;
}

function outlineOf({ colours }: Surface, scene: Scene, bar: number): string | undefined {
  if (scene.blamed.has(bar)) return colours.fault;
  if (scene.isMatch[bar]) return colours.match;
  return scene.orders.rejecting(bar) && colours.fault;
}

/** The left and right of a bar, cut to just outside the canvas. */
function spanOf(surface: Surface, scene: Scene, row: Row, index: number): [number, number] {
  const left = Math.max(scene.view.x(scene.timeline.starts[row.bars[index]]), GUTTER - 8);
  return [left, Math.min(scene.view.x(scene.rows.drawnEnd(row, index)), surface.width + 8)];
}

function drawBar(surface: Surface, scene: Scene, row: Row, index: number, y: number): void {
  const { pen, colours } = surface;
  const bar = row.bars[index];
  const [left, right] = spanOf(surface, scene, row, index);
  const height = Math.round(scene.view.rowHeight * 0.76);
  const box = [left, y - height / 2, Math.max(right - left, THINNEST_BAR), height] as const;
  const isOpen = scene.timeline.ends[bar] === Infinity;
  pen.fillStyle = fillOf(surface, scene, bar);
  pen.globalAlpha = isOpen ? 0.5 : 1;
  pen.fillRect(...box);
  pen.globalAlpha = 1;
  const outline = outlineOf(surface, scene, bar);
  if (outline) {
    const isDashed = !scene.blamed.has(bar) && !scene.isMatch[bar];
    pen.strokeStyle = outline;
    pen.lineWidth = isDashed ? 1 : 2;
    pen.setLineDash(isDashed ? [4, 3] : []);
    pen.strokeRect(...box);
    pen.setLineDash([]);
  }
  if (bar === scene.selected || bar === scene.hovered) {
    pen.strokeStyle = colours.ink;
    pen.lineWidth = 1.5;
    pen.strokeRect(box[0] - 2, box[1] - 2, box[2] + 4, box[3] + 4);
  }
  // A label may run on past its bar, up to the next.
  const next = index + 1 < row.bars.length ? spanOf(surface, scene, row, index + 1)[0] : Infinity;
  const textLeft = Math.max(left, GUTTER) + 4;
  const label = scene.timeline.labels[bar] + (isOpen ? "  ▸" : "");
  pen.fillStyle = colours.ink;
  fitText(surface, label, textLeft, y + 0.5, Math.min(next, surface.width) - textLeft - 3);
}

function drawRow(surface: Surface, scene: Scene, row: Row, y: number): void {
  const { pen } = surface;
  const { view, rows } = scene;
  const height = Math.round(view.rowHeight * 0.76);
  let stretch = { left: 0, right: 0, fill: "" };
  const finishStretch = (): void => {
    if (stretch.fill === "") return;
    pen.fillStyle = stretch.fill;
    pen.fillRect(stretch.left, y - height / 2, stretch.right - stretch.left, height);
  };
  for (let index = rows.indexAt(row, view.moment(GUTTER)); index < row.bars.length; ) {
    const [left, right] = spanOf(surface, scene, row, index);
    if (left > surface.width) break;
    if (right - left >= THINNEST_BAR) {
      drawBar(surface, scene, row, index++, y);
      continue;
    }
    const bar = row.bars[index];
    const fill = scene.isMatch[bar] ? surface.colours.match : fillOf(surface, scene, bar);
    if (left > stretch.right + 1 || fill !== stretch.fill) {
      finishStretch();
      stretch = { left, right, fill };
    }
    stretch.right = Math.max(right, left + 2);
    index = rows.indexAt(row, view.moment(stretch.right), index + 1);
  }
  finishStretch();
}

/** The bars that matter stay visible however far out the view is. */
function drawThinFavourites(surface: Surface, scene: Scene): void {
  for (const bar of [...scene.blamed, scene.selected]) {
    const rowIndex = bar === undefined ? -1 : scene.rows.rowOf(bar);
    if (bar === undefined || rowIndex < 0) continue;
    const row = scene.rows.list[rowIndex];
    const index = scene.rows.indexAt(row, scene.timeline.starts[bar]);
    const [left, right] = spanOf(surface, scene, row, index);
    if (right < left || right - left >= THINNEST_BAR) continue;
    drawBar(surface, scene, row, index, scene.view.y(rowIndex));
  }
}

function drawRuler(surface: Surface, scene: Scene): void {
  const { pen, width, colours } = surface;
  pen.fillStyle = colours.paper;
  pen.fillRect(0, 0, width, RULER);
  pen.fillStyle = colours.faint;
  pen.fillText(scene.realTime ? "real time" : "compressed", 16, RULER / 2);
  const [from, to] = scene.view.momentsInView();
  const used = scene.rows.usedInstants;
  for (let rank = used.indexOf(1, Math.ceil(from)); rank >= 0 && rank <= to; ) {
    const x = scene.view.x(rank);
    pen.fillRect(x, 6, 1, RULER - 6);
    pen.fillText(timeText(scene.timeline, rank), x + 4, RULER / 2);
    rank = used.indexOf(1, Math.max(Math.ceil(scene.view.moment(x + TICK_SPACING)), rank + 1));
  }
}

export function drawLanes(surface: Surface, scene: Scene): void {
  const { pen, width, height, colours } = surface;
  const { view, rows } = scene;
  const first = Math.max(view.row(RULER), 0);
  const visible = rows.list.slice(first, view.row(height) + 1);
  const backdrop = (index: number, across: number): void => {
    pen.fillStyle = index % 2 ? colours.paper : colours.stripe;
    pen.fillRect(0, view.y(index) - view.rowHeight / 2, across, view.rowHeight);
  };
  visible.forEach((row, offset) => {
    backdrop(first + offset, width);
    drawRow(surface, scene, row, view.y(first + offset));
  });
  drawOrder(surface, scene);
  drawThinFavourites(surface, scene);
  visible.forEach(({ lane }, offset) => {
    backdrop(first + offset, GUTTER - 2);
    if (offset > 0 && visible[offset - 1].lane === lane) return;
    pen.fillStyle = colours.faint;
    fitText(surface, scene.timeline.laneNames[lane], 16, view.y(first + offset), GUTTER - 22);
  });
  drawRuler(surface, scene);
}
