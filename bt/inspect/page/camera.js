// Which part of the tree's sheet is in view, and how large.
"use strict";

class Camera {
  /** Below `legible`, names are hard to read, and below `distant` they give way to captions. */
  static legible = 0.7;
  static distant = 0.5;
  static least = 0.002;
  x = 0;
  y = 0;
  scale = 1;
  /** That of the sheet. */
  width = 1;

  /** `taken` is called when the user moves the camera, and `zoomed` after any change of scale. */
  constructor(taken, zoomed) {
    Object.assign(this, { taken, zoomed });
    const canvas = $("canvas");
    onDrag(canvas, (now, last) => now !== last && this.pan(now.clientX - last.clientX, now.clientY - last.clientY));
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const box = canvas.getBoundingClientRect();
      if (event.ctrlKey || event.metaKey) this.zoom(Math.exp(-clamp(event.deltaY, -30, 30) / 150), event.clientX - box.left, event.clientY - box.top);
      else this.pan(-event.deltaX, -event.deltaY);
    }, { passive: false });
    $("zoom-in").onclick = () => this.zoom(1.25);
    $("zoom-out").onclick = () => this.zoom(0.8);
  }

  get far() {
    return this.scale < Camera.distant;
  }

  /** Returns the horizontal scale. A large tree is far taller than wide, so from afar it shrinks only in height. */
  across(scale = this.scale) {
    return scale >= Camera.distant ? scale : Math.max(scale, Math.min(1, ($("canvas").clientWidth - 100) / this.width));
  }

  onScreen({ x, y }) {
    return { x: this.x + x * this.wide, y: this.y + y * this.scale };
  }

  pan(dx, dy) {
    this.taken();
    this.move(this.x + dx, this.y + dy, this.scale);
  }

  /** Moves by a distance on the sheet. */
  shift(dx, dy) {
    this.move(this.x + dx * this.across(), this.y + dy * this.scale, this.scale);
  }

  zoom(factor, atX = $("canvas").clientWidth / 2, atY = $("canvas").clientHeight / 2) {
    const next = clamp(this.scale * factor, Camera.least, 2.5);
    this.taken();
    this.move(atX - ((atX - this.x) * this.across(next)) / this.across(), atY - ((atY - this.y) * next) / this.scale, next);
  }

  centre(x, y, scale) {
    this.move($("canvas").clientWidth / 2 - x * scale, $("canvas").clientHeight / 2 - y * scale, scale);
  }

  /** Moves as little as brings a node into view, and returns whether that took a move. */
  reveal(node) {
    const { clientWidth, clientHeight } = $("canvas");
    const { x, y } = this.onScreen(node);
    const [dx, dy] = [clamp(x, 10, clientWidth - node.width * this.wide - 10) - x, clamp(y, 10, clientHeight - 38 * this.scale - 36) - y];
    this.move(this.x + dx, this.y + dy, this.scale);
    return Math.abs(dx) + Math.abs(dy) > 0;
  }

  move(x, y, scale) {
    const zoomed = scale !== this.scale;
    Object.assign(this, { x, y, scale, wide: this.across(scale) });
    $("sheet").style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${this.wide}, ${scale})`;
    $("sheet").style.setProperty("--unzoom", this.far ? `scale(${1 / this.wide}, ${1 / scale})` : "none");
    $("sheet").classList.toggle("far", this.far);
    if (zoomed) this.zoomed();
  }
}
