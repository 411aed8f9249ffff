// Pan and zoom, by mouse, touchpad and keyboard.

import { svg } from "../dom";
import type { Rect } from "./layout";
import type { Point } from "./routes";

const MIN_SCALE = 0.02;
const MAX_SCALE = 3;
const MAX_FIT = 1.25;
const MARGIN = 16;
/** A press that moves less than this is a click. */
const DRAG_THRESHOLD = 4;
export const ZOOM_STEP = 1.3;

export interface Camera extends Point {
  scale: number;
}

export class Viewport {
  private readonly content = svg("g", { id: "content" });
  readonly element = svg("svg", { id: "canvas", tabindex: 0, "aria-label": "Control-flow graph" }, this.content);
  private offset: Point = { x: 0, y: 0 };
  private scale = 1;
  private pressed?: Point;

  constructor(private readonly onMove: () => void) {
    this.element.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    this.element.addEventListener("pointermove", (event) => this.onPointerMove(event));
    this.element.addEventListener("pointerdown", ({ clientX, clientY }) => (this.pressed = { x: clientX, y: clientY }));
    this.element.addEventListener("keydown", (event) => this.onKey(event));
  }

  get camera(): Camera {
    return { ...this.offset, scale: this.scale };
  }

  set camera({ x, y, scale }: Camera) {
    this.scale = scale;
    this.moveTo(x, y);
  }

  show(drawing: SVGElement): void {
    this.content.replaceChildren(drawing);
  }

  /** The scale at which a rectangle fills the view, or little over natural size. */
  scaleToFit({ width, height }: Rect): number {
    const view = this.element.getBoundingClientRect();
    const [across, down] = [(view.width - 2 * MARGIN) / width, (view.height - 2 * MARGIN) / height];
    return Math.max(MIN_SCALE, Math.min(MAX_FIT, across, down));
  }

  /** Centres a rectangle, or shows its top where it is too tall. */
  centre(rect: Rect, scale = this.scale): void {
    const view = this.element.getBoundingClientRect();
    this.scale = scale;
    const x = view.width / 2 - (rect.x + rect.width / 2) * scale;
    this.moveTo(x, Math.max(MARGIN, (view.height - rect.height * scale) / 2) - rect.y * scale);
  }

  bringIntoView(rect: Rect): void {
    const view = this.element.getBoundingClientRect();
    const [x, y] = [this.offset.x + rect.x * this.scale, this.offset.y + rect.y * this.scale];
    const isInside = x + rect.width * this.scale <= view.width && y + rect.height * this.scale <= view.height;
    if (x < 0 || y < 0 || !isInside) this.centre(rect);
  }

  /** Keeps something still on the screen although a new layout moved it. */
  hold(before: Point, after: Point): void {
    this.pan((before.x - after.x) * this.scale, (before.y - after.y) * this.scale);
  }

  /** Keeps the picture still on the screen while the bars above it grow or shrink. */
  holdDuring(change: () => void): void {
    const before = this.element.getBoundingClientRect().y;
    change();
    this.pan(0, before - this.element.getBoundingClientRect().y);
  }

  zoom(factor: number, about?: Point): void {
    const view = this.element.getBoundingClientRect();
    const { x, y } = about ? { x: about.x - view.x, y: about.y - view.y } : { x: view.width / 2, y: view.height / 2 };
    const change = Math.min(MAX_SCALE, Math.max(MIN_SCALE, this.scale * factor)) / this.scale;
    this.scale *= change;
    this.moveTo(x - (x - this.offset.x) * change, y - (y - this.offset.y) * change);
  }

  private pan(x: number, y: number): void {
    this.moveTo(this.offset.x + x, this.offset.y + y);
  }

  private moveTo(x: number, y: number): void {
    this.offset = { x, y };
    this.content.setAttribute("transform", `translate(${x} ${y}) scale(${this.scale})`);
    this.onMove();
  }

  private onWheel(event: WheelEvent): void {
    event.preventDefault();
    // A pinch arrives as a wheel with the control key.
    if (event.ctrlKey || event.metaKey) {
      this.zoom(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 120), { x: event.clientX, y: event.clientY });
    } else if (event.shiftKey && event.deltaX === 0) {
      this.pan(-event.deltaY, 0);
    } else {
      this.pan(-event.deltaX, -event.deltaY);
    }
  }

  private onPointerMove({ buttons, clientX, clientY, pointerId }: PointerEvent): void {
    if (buttons === 0 || !this.pressed) return;
    const [x, y] = [clientX - this.pressed.x, clientY - this.pressed.y];
    if (!this.element.hasPointerCapture(pointerId) && Math.hypot(x, y) < DRAG_THRESHOLD) return;
    // Capturing also keeps the click that ends a drag from reaching a box.
    this.element.setPointerCapture(pointerId);
    this.pressed = { x: clientX, y: clientY };
    this.pan(x, y);
  }

  private onKey(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const step = 80;
    const actions: Partial<Record<string, () => void>> = {
      ArrowLeft: () => this.pan(step, 0),
      ArrowRight: () => this.pan(-step, 0),
      ArrowUp: () => this.pan(0, step),
      ArrowDown: () => this.pan(0, -step),
      "+": () => this.zoom(ZOOM_STEP),
      "=": () => this.zoom(ZOOM_STEP),
      "-": () => this.zoom(1 / ZOOM_STEP),
    };
    actions[event.key]?.();
  }
}
