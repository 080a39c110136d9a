// Arranges the bars of one key, or of all, in rows. A lane whose bars overlap gets several.
import { INSTANT } from "./axis";
import { firstWhere } from "./bisect";
import { isAnnotation, type Timeline } from "./data";

export interface Row {
  lane: number;
  /** In order of time; no two overlap. */
  bars: number[];
}

export class Rows {
  readonly list: Row[];
  /** For each instant, whether a shown bar starts or ends there. */
  readonly usedInstants: Uint8Array;
  private readonly rowOfBar: Int32Array;

  /** If more than `rowsThatFit` are needed, those to blame come first, so that they are in view. */
  constructor(
    private readonly timeline: Timeline,
    readonly key: number | undefined,
    rowsThatFit: number,
  ) {
    const { starts, ends, lanes, keys } = timeline;
    this.usedInstants = new Uint8Array(timeline.times.length);
    const byLane: Row[][] = timeline.laneNames.map(() => []);
    for (let bar = 0; bar < starts.length; bar++) {
      if (key !== undefined && keys[bar] !== key && !isAnnotation(timeline, bar)) continue;
      this.usedInstants[starts[bar]] = 1;
      if (ends[bar] < Infinity) this.usedInstants[ends[bar]] = 1;
      const rows = byLane[lanes[bar]];
      const free = rows.find(({ bars }) => this.lastInstant(bars[bars.length - 1]) < starts[bar]);
      if (free) free.bars.push(bar);
      else rows.push({ lane: lanes[bar], bars: [bar] });
    }

    const all = byLane.flat();
    const blamedLanes = new Set(timeline.blamed.map((bar) => lanes[bar]));
    const group = ({ lane }: Row): number => {
      if (lane >= timeline.clientLanes) return 0;
      return all.length > rowsThatFit && blamedLanes.has(lane) ? 1 : 2;
    };
    this.list = all.sort((a, b) => group(a) - group(b));
    this.rowOfBar = new Int32Array(starts.length).fill(-1);
    this.list.forEach(({ bars }, row) => bars.forEach((bar) => (this.rowOfBar[bar] = row)));
  }

  /** The last instant at which the bar is known to have been running. */
  lastInstant(bar: number): number {
    const end = this.timeline.ends[bar];
    return end < Infinity ? end : this.timeline.starts[bar];
  }

  /** -1 if the bar is filtered out. */
  rowOf(bar: number): number {
    return this.rowOfBar[bar];
  }

  /** The moment at which a bar is drawn to end. One that never returned runs up to the next. */
  drawnEnd({ bars }: Row, index: number): number {
    const end = this.timeline.ends[bars[index]];
    if (end < Infinity) return end + INSTANT;
    if (index + 1 === bars.length) return this.timeline.times.length;
    return this.timeline.starts[bars[index + 1]] - 1 + INSTANT;
  }

  /** The index in the row of the first bar that is drawn at the moment or after it. */
  indexAt(row: Row, moment: number, from = 0): number {
    return firstWhere(row.bars.length, (index) => this.drawnEnd(row, index) >= moment, from);
  }
}
