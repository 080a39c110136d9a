/** The first index below `count` that passes a test which, once passed, stays passed; else `count`. */
export function firstWhere(count: number, passes: (index: number) => boolean, from = 0): number {
  let low = from;
  let high = count;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
