const COLOURS = [
  "paper",
  "stripe",
  "ink",
  "faint",
  "rule",
  "ordered",
  "unordered",
  "order",
  "blamed",
  "fault",
  "annotation",
  "match",
] as const;

export type Palette = Record<(typeof COLOURS)[number], string>;

export interface Surface {
  pen: CanvasRenderingContext2D;
  width: number;
  height: number;
  colours: Palette;
}

/** Clears a canvas, sized to the screen's own pixels, with the colours of the current theme. */
export function freshSurface(canvas: HTMLCanvasElement): Surface {
  const { clientWidth: width, clientHeight: height } = canvas;
  const [across, down] = [width, height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== across) canvas.width = across;
  if (canvas.height !== down) canvas.height = down;
  const style = getComputedStyle(canvas);
  const entries = COLOURS.map((name) => [name, style.getPropertyValue(`--${name}`)]);
  const colours = Object.fromEntries(entries) as Palette;
  const pen = canvas.getContext("2d", { alpha: false })!;
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.fillStyle = colours.paper;
  pen.fillRect(0, 0, width, height);
  pen.font = "12px system-ui, sans-serif";
  pen.textBaseline = "middle";
  return { pen, width, height, colours };
}

/** Writes as much of a text as fits in `room` pixels. */
export function fitText({ pen }: Surface, text: string, x: number, y: number, room: number): void {
  if (room < 14) return;
  let shown = text.slice(0, Math.ceil(room / 3));
  const width = pen.measureText(shown).width;
  if (width > room) shown = shown.slice(0, Math.max((shown.length * room) / width - 2, 1));
  pen.fillText(shown === text ? text : `${shown}…`, x, y, room);
}
