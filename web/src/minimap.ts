// The whole timeline in a strip: how many operations are running, the matches, the blame, the view.
import { type Axis, INSTANT } from "./axis";
import type { Surface } from "./canvas";
import { isAnnotation } from "./data";
import type { Scene } from "./scene";

export class Minimap {
  private drawnFor?: { axis: Axis; width: number; matches: number[] };
  private activity = new Float64Array();
  private matchColumns = new Set<number>();

  constructor(private readonly scene: Scene) {}

  draw({ pen, width, height, colours }: Surface): void {
    const { axis, matches, timeline, view } = this.scene;
    const column = (moment: number): number => Math.floor(axis.place(moment) * (width - 1));
    const known = this.drawnFor;
    if (known?.axis !== axis || known.width !== width) this.measureActivity(width);
    if (known?.axis !== axis || known.width !== width || known.matches !== matches) {
      this.matchColumns = new Set(matches.map((bar) => column(timeline.starts[bar])));
    }
    this.drawnFor = { axis, width, matches };

    const busiest = Math.max(...this.activity, 1e-9);
    pen.fillStyle = colours.ordered;
    this.activity.forEach((running, x) => {
      pen.fillRect(x, height, 1, (-running / busiest) * (height - 8));
    });
    pen.fillStyle = colours.match;
    for (const x of this.matchColumns) pen.fillRect(x, 0, 2, 6);
    pen.fillStyle = colours.fault;
    for (const bar of timeline.blamed) pen.fillRect(column(timeline.starts[bar]) - 1, 8, 3, height);
    const [left, right] = view.placesInView().map((place) => place * width);
    pen.strokeStyle = colours.ink;
    pen.lineWidth = 1.5;
    pen.strokeRect(left - 2, 1, right - left + 4, height - 2);
  }

  /** The mean number of running operations in each column of pixels. */
  private measureActivity(width: number): void {
    const { axis, rows, timeline } = this.scene;
    const changes = new Float64Array(width + 2);
    const change = (moment: number, amount: number): void => {
      const x = axis.place(moment) * width;
      const column = Math.floor(x);
      changes[column] += amount * (column + 1 - x);
      changes[column + 1] += amount * (x - column);
    };
    for (let bar = 0; bar < timeline.starts.length; bar++) {
      if (rows.rowOf(bar) < 0 || isAnnotation(timeline, bar)) continue;
      change(timeline.starts[bar], 1);
      change(rows.lastInstant(bar) + INSTANT, -1);
    }
    let running = 0;
    this.activity = changes.subarray(0, width).map((amount) => (running += amount));
  }
}
