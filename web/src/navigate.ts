// The bar that each step of the keyboard leads to, if there is one.
import { firstWhere } from "./bisect";
import type { Scene } from "./scene";

function nearestInRow(scene: Scene, rowIndex: number, moment: number): number | undefined {
  const row = scene.rows.list[rowIndex];
  return row?.bars[Math.min(scene.rows.indexAt(row, moment), row.bars.length - 1)];
}

function firstInView(scene: Scene): number | undefined {
  return nearestInRow(scene, 0, scene.view.momentsInView()[0]);
}

export function alongRow(scene: Scene, direction: number): number | undefined {
  if (scene.selected === undefined) return firstInView(scene);
  const row = scene.rows.list[scene.rows.rowOf(scene.selected)];
  return row.bars[scene.rows.indexAt(row, scene.timeline.starts[scene.selected]) + direction];
}

export function acrossRows(scene: Scene, direction: number): number | undefined {
  if (scene.selected === undefined) return firstInView(scene);
  const row = scene.rows.rowOf(scene.selected) + direction;
  return nearestInRow(scene, row, scene.timeline.starts[scene.selected]);
}

export function alongOrder(scene: Scene, direction: number): number | undefined {
  if (scene.selected === undefined) return firstInView(scene);
  const order = scene.orders.orderOf(scene.selected);
  if (!order) return undefined;
  const step = (scene.orders.stepOf(scene.selected) ?? order.steps.length) + direction;
  return step === order.steps.length ? order.illegalNext[0] : order.steps[step];
}

export function alongMatches({ matches, selected }: Scene, direction: number): number | undefined {
  const bound = direction > 0 ? (selected ?? -1) + 1 : (selected ?? 0);
  const next = firstWhere(matches.length, (index) => matches[index] >= bound);
  return matches.at((direction > 0 ? next : next - 1) % matches.length);
}
