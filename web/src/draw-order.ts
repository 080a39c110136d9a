// Draws a linearization: a point in each bar, joined in order, and dashes to the illegal next steps.
import { INSTANT } from "./axis";
import { firstWhere } from "./bisect";
import type { Surface } from "./canvas";
import type { Scene } from "./scene";

const FEWEST_PIXELS_FOR_A_POINT = 5;

export function drawOrder({ pen, width, colours }: Surface, scene: Scene): void {
  const order = scene.shownOrder();
  if (!order) return;
  const { view, rows, timeline } = scene;
  const points = scene.orders.pointsOf(order);
  const [from, to] = view.momentsInView();
  const first = Math.max(firstWhere(points.length, (step) => points[step] >= from) - 1, 0);
  const last = Math.min(firstWhere(points.length, (step) => points[step] > to) + 1, points.length);
  if (last - first > width / FEWEST_PIXELS_FOR_A_POINT) return;
  // Points sit on the lower edge of their bars, clear of the labels.
  const spot = (moment: number, bar: number): [number, number] => [
    Math.min(Math.max(view.x(moment), -20 * width), 20 * width),
    view.y(rows.rowOf(bar)) + view.rowHeight * 0.38,
  ];

  const spots = Array.from(order.steps.subarray(first, last), (bar, offset) =>
    spot(points[first + offset], bar),
  );
  pen.strokeStyle = pen.fillStyle = colours.order;
  pen.lineWidth = 1;
  pen.globalAlpha = 0.55;
  pen.beginPath();
  for (const [x, y] of spots) pen.lineTo(x, y);
  pen.stroke();
  pen.globalAlpha = 1;
  for (const [x, y] of spots) {
    pen.beginPath();
    pen.arc(x, y, 3, 0, 2 * Math.PI);
    pen.fill();
  }

  if (last < points.length) return;
  pen.strokeStyle = colours.fault;
  pen.lineWidth = 1.5;
  for (const bar of order.illegalNext) {
    const earliest = Math.max(points.at(-1) ?? 0, timeline.starts[bar]);
    const latest = Math.max(rows.lastInstant(bar) + INSTANT, earliest);
    const [x, y] = spot((earliest + latest) / 2, bar);
    pen.setLineDash([4, 3]);
    pen.stroke(new Path2D(`M ${spots.at(-1) ?? [x, y]} L ${x},${y}`));
    pen.setLineDash([]);
    pen.stroke(new Path2D(`M ${x - 4},${y - 4} l 8,8 m 0,-8 l -8,8`));
  }
}
