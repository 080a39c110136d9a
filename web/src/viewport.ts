// The part of the timeline that is in view: zoom and pan along time, and scrolling through the rows.
import { select } from "d3-selection";
import { zoom, zoomIdentity, zoomTransform } from "d3-zoom";

import type { Axis } from "./axis";

export const GUTTER = 112;
export const RULER = 24;
const THINNEST_ROW = 17;
const THICKEST_ROW = 44;
const WIDEST_STEP = 400;

export class Viewport {
  rowHeight = THICKEST_ROW;
  private readonly zoom = zoom<HTMLCanvasElement, unknown>().clickDistance(4);
  private axis!: Axis;
  private rowCount = 0;
  private plotWidth = 1;
  private shift = 0;
  private scale = 1;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly scroller: HTMLElement,
    changed: () => void,
  ) {
    this.zoom.on("zoom", () => {
      ({ x: this.shift, k: this.scale } = zoomTransform(canvas));
      // d3-zoom would scale both directions, so the rows follow a drag by scrolling.
      const cause = window.event;
      if (cause instanceof MouseEvent && cause.type === "mousemove") {
        scroller.scrollTop -= cause.movementY;
      }
      changed();
    });
    canvas.addEventListener("wheel", (wheel) => this.panSideways(wheel));
    select(canvas).call(this.zoom).on("dblclick.zoom", null);
    scroller.addEventListener("scroll", changed);
  }

  get rowsThatFit(): number {
    return Math.floor((this.scroller.clientHeight - RULER) / THINNEST_ROW);
  }

  /** Takes a new axis, number of rows or window size, and keeps the same moments in view. */
  arrange(axis: Axis = this.axis, rowCount = this.rowCount): void {
    const before = this.axis && this.momentsInView();
    this.axis = axis;
    this.rowCount = rowCount;
    const height = this.scroller.clientHeight;
    const share = Math.floor((height - RULER) / Math.max(rowCount, 1));
    this.rowHeight = Math.min(Math.max(share, THINNEST_ROW), THICKEST_ROW);
    this.canvas.style.height = `${height}px`;
    this.canvas.parentElement!.style.height = `${Math.max(height, RULER + rowCount * this.rowHeight)}px`;
    this.plotWidth = Math.max(this.scroller.clientWidth - GUTTER - 12, 1);
    const plot: [[number, number], [number, number]] = [
      [GUTTER, 0],
      [GUTTER + this.plotWidth, height],
    ];
    const deepest = Math.min(Math.max((axis.steps * WIDEST_STEP) / this.plotWidth, 1), 2 ** 40);
    this.zoom.extent(plot).translateExtent(plot).scaleExtent([1, deepest]);
    if (before) this.show(...before);
  }

  x(moment: number): number {
    return this.shift + this.scale * (GUTTER + this.axis.place(moment) * this.plotWidth);
  }

  moment(x: number): number {
    return this.axis.moment(this.placeAt(x));
  }

  /** The middle of a row. */
  y(row: number): number {
    return RULER + (row + 0.5) * this.rowHeight - this.scroller.scrollTop;
  }

  row(y: number): number {
    return Math.floor((y - RULER + this.scroller.scrollTop) / this.rowHeight);
  }

  placesInView(): [number, number] {
    return [this.placeAt(GUTTER), this.placeAt(GUTTER + this.plotWidth)];
  }

  momentsInView(): [number, number] {
    return [this.moment(GUTTER), this.moment(GUTTER + this.plotWidth)];
  }

  /** Fills the view with these moments, widened by a share of their length and to some steps. */
  show(from: number, to: number, margin = 0, fewestSteps = 0): void {
    const [left, right] = [this.axis.place(from), this.axis.place(to)];
    const length = Math.max((right - left) * (1 + 2 * margin), fewestSteps / this.axis.steps);
    const scale = Math.min(Math.max(1 / length, 1), this.zoom.scaleExtent()[1]);
    this.zoom.transform(select(this.canvas), zoomIdentity.scale(scale));
    this.centreOn((left + right) / 2);
  }

  centreOn(place: number): void {
    this.zoom.translateTo(select(this.canvas), GUTTER + place * this.plotWidth, 0);
  }

  zoomBy(factor: number): void {
    this.zoom.scaleBy(select(this.canvas), factor);
  }

  panBy(pixels: number): void {
    this.zoom.translateBy(select(this.canvas), -pixels / this.scale, 0);
  }

  /** Moves no more than is needed to bring a moment of a row into view. */
  reveal(moment: number, row: number): void {
    const x = this.x(moment);
    if (x < GUTTER || x > GUTTER + this.plotWidth * 0.9) this.centreOn(this.axis.place(moment));
    const top = this.y(row) - this.rowHeight / 2;
    const overhang = top + this.rowHeight - this.scroller.clientHeight;
    this.scroller.scrollTop += top < RULER ? top - RULER : Math.max(overhang, 0);
  }

  private placeAt(x: number): number {
    return ((x - this.shift) / this.scale - GUTTER) / this.plotWidth;
  }

  /** Takes from d3-zoom the wheel movements that are not meant to zoom. */
  private panSideways(wheel: WheelEvent): void {
    const sideways = wheel.shiftKey || Math.abs(wheel.deltaX) > Math.abs(wheel.deltaY);
    if (sideways || wheel.offsetX < GUTTER) wheel.stopImmediatePropagation();
    if (!sideways) return;
    wheel.preventDefault();
    this.panBy(wheel.deltaX || wheel.deltaY);
  }
}
