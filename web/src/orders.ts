// Which linearization each operation is shown in, and where in its interval it takes effect.
import { INSTANT } from "./axis";
import type { Order, Timeline } from "./data";

export class Orders {
  /** For each bar, the longest order that holds it (or -1), and its step there. */
  private readonly longest: Int32Array;
  private readonly step: Int32Array;
  private readonly rejectedBy = new Map<number, Order>();
  private readonly firstOfKey = new Map<number, Order>();
  private readonly points = new Map<Order, Float64Array>();

  constructor(private readonly timeline: Timeline) {
    this.longest = new Int32Array(timeline.starts.length).fill(-1);
    this.step = new Int32Array(timeline.starts.length);
    for (let index = timeline.orders.length - 1; index >= 0; index--) {
      const order = timeline.orders[index];
      order.steps.forEach((bar, step) => {
        this.longest[bar] = index;
        this.step[bar] = step;
      });
      order.illegalNext.forEach((bar) => this.rejectedBy.set(bar, order));
      this.firstOfKey.set(timeline.keys[order.steps[0] ?? order.illegalNext[0]], order);
    }
  }

  /** The step of the bar in `orderOf(bar)`, if any order holds it. */
  stepOf(bar: number): number | undefined {
    return this.longest[bar] < 0 ? undefined : this.step[bar];
  }

  /** The longest order that holds the bar, else one that rejects it, else its key's longest. */
  orderOf(bar: number): Order | undefined {
    if (this.longest[bar] >= 0) return this.timeline.orders[this.longest[bar]];
    return this.rejectedBy.get(bar) ?? this.ofKey(this.timeline.keys[bar]);
  }

  ofKey(key: number): Order | undefined {
    return this.firstOfKey.get(key);
  }

  /** The longest order after which the bar is an illegal next step. */
  rejecting(bar: number): Order | undefined {
    return this.rejectedBy.get(bar);
  }

  /** A moment for each step: rising, inside its bar, and spread out where there is room. */
  pointsOf(order: Order): Float64Array {
    const known = this.points.get(order);
    if (known) return known;
    const { starts, ends, times } = this.timeline;
    const count = order.steps.length;
    const points = new Float64Array(count);
    // How many steps, from each one on, must fit in before the same deadline.
    const sharing = new Int32Array(count);
    // A partial order ends before any operation that could have come next has returned.
    let deadline = order.illegalNext.reduce((last, bar) => Math.min(last, ends[bar]), times.length);
    for (let step = count - 1, waiting = 0; step >= 0; step--) {
      const end = ends[order.steps[step]] + INSTANT;
      if (end < deadline) [deadline, waiting] = [end, 0];
      points[step] = deadline;
      sharing[step] = ++waiting;
    }
    for (let step = 0, last = 0; step < count; step++) {
      const earliest = Math.max(last, starts[order.steps[step]]);
      last = points[step] = earliest + Math.max(points[step] - earliest, 0) / (sharing[step] + 1);
    }
    this.points.set(order, points);
    return points;
  }
}
