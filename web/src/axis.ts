// A moment is the rank of an instant plus a fraction. An axis lays moments out from 0 to 1.
import { firstWhere } from "./bisect";

/** Each instant has this much width, so that operations which share one are seen to overlap. */
export const INSTANT = 0.85;

export interface Axis {
  place(moment: number): number;
  moment(place: number): number;
  /** The length of the axis, in its smallest useful steps. */
  steps: number;
}

/** Equal room for each instant. Only instants at which a shown bar starts or ends get any. */
export function compressedAxis(used: Uint8Array): Axis {
  const positions = new Float64Array(used.length + 1);
  used.forEach((isUsed, rank) => (positions[rank + 1] = positions[rank] + isUsed));
  return axisThrough(positions);
}

export function realAxis(times: Float64Array): Axis {
  const positions = new Float64Array(times.length + 1);
  positions.set(times);
  positions[times.length] = (times.at(-1) ?? 0) + 1;
  return axisThrough(positions);
}

/** `positions` has the start of each instant, then the end of the axis. */
function axisThrough(positions: Float64Array): Axis {
  const last = positions.length - 1;
  const steps = Math.max(positions[last], 1);
  const parts = (rank: number): [number, number] => {
    const gap = positions[rank + 1] - positions[rank];
    const instant = Math.min(gap, INSTANT);
    return [instant, gap - instant];
  };
  return {
    steps,
    place(moment: number): number {
      if (moment >= last) return 1;
      const rank = Math.max(Math.floor(moment), 0);
      const fraction = Math.max(moment - rank, 0);
      const [instant, rest] = parts(rank);
      const beyond = Math.max(fraction - INSTANT, 0) / (1 - INSTANT);
      return (positions[rank] + Math.min(fraction / INSTANT, 1) * instant + beyond * rest) / steps;
    },
    moment(place: number): number {
      const position = Math.max(place, 0) * steps;
      const rank = firstWhere(last, (index) => positions[index + 1] > position);
      if (rank === last) return last;
      const [instant, rest] = parts(rank);
      const offset = position - positions[rank];
      if (offset <= instant) return rank + (offset / instant) * INSTANT;
      return rank + INSTANT + ((offset - instant) / rest) * (1 - INSTANT);
    },
  };
}
