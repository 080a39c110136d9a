// Reads what src/timeline/encode.cpp wrote. A bar is known by its index, in order of its start, and
// a time by its rank among all the instants.

export interface Order {
  steps: Float64Array;
  illegalNext: Float64Array;
  /** The initial state, then the state after each step. */
  states: string[];
}

export interface Timeline {
  title: string;
  verdict: string;
  headline: string;
  /** The clients' lanes, then the annotations'. */
  laneNames: string[];
  clientLanes: number;
  blamed: number[];
  origin: bigint;
  /** The time of each instant since the origin. */
  times: Float64Array;
  starts: Float64Array;
  /** Infinity for a bar that never returned. */
  ends: Float64Array;
  lanes: Float64Array;
  lines: Float64Array;
  keys: Float64Array;
  keyNames: string[];
  labels: string[];
  details: string[];
  orders: Order[];
}

class Columns {
  private offset = 0;

  constructor(private readonly bytes: Uint8Array) {}

  private number(): number {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.offset++];
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  numbers(): Float64Array {
    const size = this.number();
    const end = this.offset + size;
    const values = new Float64Array(size);
    let count = 0;
    while (this.offset < end) values[count++] = this.number();
    return values.subarray(0, count);
  }

  /** A column of signed differences, added up. */
  nearNumbers(): Float64Array {
    return accumulate(this.numbers().map((code) => (code % 2 ? -(code + 1) / 2 : code / 2)));
  }

  texts(): string[] {
    const size = this.number();
    const column = this.bytes.subarray(this.offset, (this.offset += size));
    const texts = new TextDecoder().decode(column).split("\0");
    texts.pop();
    return texts;
  }
}

function accumulate(values: Float64Array): Float64Array {
  for (let index = 1; index < values.length; index++) values[index] += values[index - 1];
  return values;
}

function readOrders(columns: Columns): Order[] {
  const sizes = columns.numbers();
  const steps = columns.nearNumbers();
  const illegal = columns.numbers();
  const states = columns.texts();
  const orders: Order[] = [];
  for (let index = 0, step = 0, next = 0, state = 0; index < sizes.length; index += 2) {
    orders.push({
      steps: steps.subarray(step, (step += sizes[index])),
      illegalNext: illegal.subarray(next, (next += sizes[index + 1])),
      states: states.slice(state, (state += sizes[index] + 1)),
    });
  }
  return orders;
}

async function inflate(base64: string): Promise<Uint8Array> {
  const binary = atob(base64);
  const packed = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) packed[index] = binary.charCodeAt(index);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

export async function decode(base64: string): Promise<Timeline> {
  const columns = new Columns(await inflate(base64));
  const [title, verdict, headline, origin] = columns.texts();
  const clients = columns.texts();
  const laneNames = clients.concat(columns.texts());
  const blamed = Array.from(columns.numbers());
  const times = accumulate(columns.numbers());
  const starts = columns.nearNumbers();
  const ends = columns.numbers().map((size, bar) => (size ? starts[bar] + size - 1 : Infinity));
  return {
    title,
    verdict,
    headline,
    laneNames,
    clientLanes: clients.length,
    blamed,
    origin: BigInt(origin),
    times,
    starts,
    ends,
    lanes: columns.numbers(),
    lines: columns.nearNumbers(),
    keys: columns.numbers(),
    keyNames: columns.texts(),
    labels: columns.texts(),
    details: columns.texts(),
    orders: readOrders(columns),
  };
}

export function isAnnotation(timeline: Timeline, bar: number): boolean {
  return timeline.lanes[bar] >= timeline.clientLanes;
}

export function timeText(timeline: Timeline, rank: number): string {
  return (timeline.origin + BigInt(timeline.times[rank])).toString();
}
