// All that decides what is drawn, and the ways in which a reader changes it.
import { type Axis, compressedAxis, INSTANT, realAxis } from "./axis";
import { isAnnotation, type Order, type Timeline } from "./data";
import { Orders } from "./orders";
import { Rows } from "./rows";
import { GUTTER, RULER, type Viewport } from "./viewport";

const STEPS_AT_FIRST = 60;
const MOST_STEPS_AROUND_FAILURE = 160;

export class Scene {
  readonly orders: Orders;
  readonly blamed: Set<number>;
  rows!: Rows;
  axis!: Axis;
  realTime = false;
  hovered: number | undefined;
  selected: number | undefined;
  /** The shown bars that match the search, in order. */
  matches: number[] = [];
  isMatch: Uint8Array;
  private query = "";

  constructor(
    readonly timeline: Timeline,
    readonly view: Viewport,
  ) {
    this.orders = new Orders(timeline);
    this.blamed = new Set(timeline.blamed);
    this.isMatch = new Uint8Array(timeline.starts.length);
    this.filter(timeline.blamed.length > 0 ? this.keyOfFailure() : undefined);
    view.show(0, 0, 0, STEPS_AT_FIRST);
    this.goToFailure();
  }

  /** Shows one key's operations, or all. */
  filter(key: number | undefined): void {
    this.rows = new Rows(this.timeline, key, this.view.rowsThatFit);
    if (this.selected !== undefined && this.rows.rowOf(this.selected) < 0)
      this.selected = undefined;
    this.hovered = undefined;
    this.useRealTime(this.realTime);
    this.search(this.query);
  }

  useRealTime(realTime: boolean): void {
    this.realTime = realTime;
    this.axis = realTime ? realAxis(this.timeline.times) : compressedAxis(this.rows.usedInstants);
    this.view.arrange(this.axis, this.rows.list.length);
  }

  /** Matches labels and details in any letter case; "line 86" finds that line of the input. */
  search(query: string): void {
    this.query = query;
    this.matches = [];
    this.isMatch.fill(0);
    if (query === "") return;
    const { labels, details, lines } = this.timeline;
    const pattern = new RegExp(query.replace(/[^\w\s]/g, "\\$&"), "i");
    const line = Number(/^line (\d+)$/i.exec(query)?.[1]);
    for (let bar = 0; bar < labels.length; bar++) {
      if (this.rows.rowOf(bar) < 0) continue;
      if (lines[bar] !== line && !pattern.test(labels[bar]) && !pattern.test(details[bar]))
        continue;
      this.matches.push(bar);
      this.isMatch[bar] = 1;
    }
  }

  select(bar: number | undefined): void {
    if (bar === undefined) return;
    if (this.rows.rowOf(bar) < 0) this.filter(this.timeline.keys[bar]);
    this.selected = bar;
    this.hovered = undefined;
    this.view.reveal(this.timeline.starts[bar], this.rows.rowOf(bar));
  }

  goToFailure(): void {
    const { blamed, starts } = this.timeline;
    if (blamed.length === 0) return;
    if (blamed.some((bar) => this.rows.rowOf(bar) < 0)) this.filter(this.keyOfFailure());
    let from = blamed.reduce((first, bar) => Math.min(first, starts[bar]), Infinity);
    let to = blamed.reduce((last, bar) => Math.max(last, this.rows.lastInstant(bar)), 0);
    const compressed = this.realTime ? compressedAxis(this.rows.usedInstants) : this.axis;
    const steps = (compressed.place(to) - compressed.place(from)) * compressed.steps;
    // Rather than shrink every label away, show the failing one: the buttons lead to the rest.
    if (steps > MOST_STEPS_AROUND_FAILURE) {
      [from, to] = [starts[blamed[0]], this.rows.lastInstant(blamed[0])];
    }
    this.view.show(from, to + INSTANT, 0.2, 24);
    this.select(blamed[0]);
  }

  /** The order whose points are joined by a line: that of the bar in hand, or of the only key. */
  shownOrder(): Order | undefined {
    const bar = this.hovered ?? this.selected;
    if (bar !== undefined && !isAnnotation(this.timeline, bar)) return this.orders.orderOf(bar);
    if (this.rows.key !== undefined) return this.orders.ofKey(this.rows.key);
    return this.timeline.orders.length === 1 ? this.timeline.orders[0] : undefined;
  }

  barAt(x: number, y: number): number | undefined {
    const row = this.rows.list[this.view.row(y)];
    if (!row || x < GUTTER || y < RULER) return undefined;
    const reach = 3;
    const bar = row.bars[this.rows.indexAt(row, this.view.moment(x - reach))];
    return bar !== undefined && this.view.x(this.timeline.starts[bar]) <= x + reach
      ? bar
      : undefined;
  }

  /** The key of the bars to blame, if they have just one. */
  private keyOfFailure(): number | undefined {
    const keys = new Set(this.timeline.blamed.map((bar) => this.timeline.keys[bar]));
    const [key] = keys;
    return keys.size === 1 && this.timeline.keyNames[key] !== "" ? key : undefined;
  }
}
