// Looking through a video's frames on the stage: TSC or plain, stepping and blinking.
import { $, notify, setPressed, wire } from "../dom.js";
import { peek, picture, whyMissing } from "../pictures.js";
import { Stage } from "../stage.js";

const BLINK_MS = 300;

export const addressOf = (video, kind, frame, form = "jpg") => `${video.pictures}${kind}-${frame}.${form}`;
export const clamp = (video, frame) => Math.max(0, Math.min(video.frames - 1, frame));

export class Frames {
  stage = new Stage(() => this.#draw());
  frame = 0;
  /** The frame whose picture is on the stage, or null while another is on its way. */
  seen = null;
  #video = null;
  #home = null;
  #composite = true;
  #blinker = null;
  #offset = 0;
  #loading = false;
  #calibrated = false;
  #onShow;

  /** `onShow(frame, composite)` follows each change. */
  constructor(onShow) {
    this.#onShow = onShow;
    const step = (direction) => (event) =>
      this.go(this.frame + direction * (event.shiftKey ? 10 : 1), this.#home === null && this.#composite);
    wire({
      back: step(-1),
      forward: step(1),
      tsc: () => (this.#composite ? this.go(this.frame, false) : this.go(this.#home ?? this.frame, true)),
      blink: () => (this.#blinker ? this.go(this.#home ?? this.frame, true) : this.#blink()),
    });
  }

  /** `video` has pictures, width, height and frames. With a `home` frame, T returns to it. */
  open(video, home = null) {
    this.#video = video;
    this.#home = home;
    this.#calibrated = false;
    this.stage.fit();
    if (home !== null) this.go(home, true);
  }

  close() {
    this.#stopBlinking();
    this.#video = null;
    $("#frame-number").textContent = "";
  }

  go(frame, composite = this.#composite) {
    if (!this.#video) return;
    this.#stopBlinking();
    this.frame = clamp(this.#video, frame);
    this.#composite = composite;
    this.#draw();
  }

  #blink() {
    if (!this.#video) return;
    this.#composite = false;
    this.#offset = -1;
    this.#blinker = setInterval(() => {
      this.#offset = ((this.#offset + 2) % 3) - 1;
      this.#draw();
    }, BLINK_MS);
    this.#draw();
  }

  #stopBlinking() {
    clearInterval(this.#blinker);
    this.#blinker = null;
    this.#offset = 0;
  }

  #draw() {
    const video = this.#video;
    if (!video) return;
    const frame = clamp(video, this.frame + this.#offset);
    const kind = this.#composite ? "tsc" : "frame";
    const relative = this.#home === null || frame === this.#home ? "" : ` (${frame > this.#home ? "+" : "−"}${Math.abs(frame - this.#home)})`;
    $("#frame-number").textContent = `Frame ${frame}${relative}`;
    setPressed("tsc", this.#composite);
    setPressed("blink", this.#blinker !== null);
    this.#onShow(frame, this.#composite);

    const quick = this.#fetch(addressOf(video, kind, frame));
    this.seen = quick ? frame : null;
    if (!quick) return this.stage.markStale();
    const sharp = this.stage.zoomed && this.#fetch(addressOf(video, kind, frame, "png"), true);
    const image = sharp || quick;
    image.alt = `${this.#composite ? "TSC picture of frame" : "Frame"} ${frame}`;
    this.stage.show(image);
    if (!this.#calibrated) this.stage.calibrate(quick);
    this.#calibrated = true;
  }

  /** The picture if it is at hand. One request at a time: a held key outruns the decoder. */
  #fetch(url, optional = false) {
    const known = peek(url);
    if (known?.ready) return known.image;
    if (this.#loading || (optional && known?.failed)) return null;
    this.#loading = true;
    const asked = [this.#video, this.frame];
    picture(url).loaded.then(async ({ ready }) => {
      this.#loading = false;
      const moved = asked[0] !== this.#video || asked[1] !== this.frame;
      if (ready || optional || moved) return this.#draw();
      this.#stopBlinking();
      notify(await whyMissing(url), "error");
    });
    return null;
  }
}
