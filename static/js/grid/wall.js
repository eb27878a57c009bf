// A scrolling wall that holds only the tiles near the screen, however many items there are.
import { $ } from "../dom.js";

const WIDTHS = [110, 140, 180, 240, 320];
const CAPTION = 20; // pixels
const SPARE_ROWS = 3; // each side, so that their pictures are there in time

export class Wall {
  element = $("#wall");
  columns = 1;
  #rows = 1; // that fill the screen exactly, so that "this page" has no half rows
  #height = 1;
  #width = 1;
  #length = 0;
  #tiles = new Map(); // by place
  #size = Number(localStorage["skysift.tiles"] ?? 1);
  #make;
  #onMove;

  /** `make(place)` gives a tile. `onMove` is called when other tiles are near. */
  constructor(make, onMove) {
    this.#make = make;
    this.#onMove = onMove;
    this.element.addEventListener("scroll", () => this.#fill(), { passive: true });
    new ResizeObserver(() => this.#measure()).observe(this.element);
  }

  /** The tiles that exist, as [place, tile]. */
  get tiles() {
    return [...this.#tiles];
  }

  /** The places in the rows that are on screen, but for a sliver. */
  get page() {
    const top = this.element.scrollTop / this.#height;
    return this.#places(Math.ceil(top - 0.1), Math.floor(top + this.#rows + 0.1));
  }

  get pageSize() {
    return this.#rows * this.columns;
  }

  reset(length) {
    this.#length = length;
    this.element.scrollTop = 0;
    this.#measure();
  }

  resize(step) {
    localStorage["skysift.tiles"] = this.#size = Math.max(0, Math.min(WIDTHS.length - 1, this.#size + step));
    this.#measure();
  }

  scrollTo(place) {
    this.element.scrollTop = Math.floor(place / this.columns) * this.#height;
    this.#fill();
  }

  reveal(place) {
    const { page } = this;
    if (place < page[0]) this.scrollTo(place);
    else if (place > page.at(-1)) this.scrollTo(place - this.pageSize + this.columns);
  }

  #places(firstRow, endRow) {
    const [first, end] = [Math.max(0, firstRow) * this.columns, Math.min(this.#length, endRow * this.columns)];
    return Array.from({ length: Math.max(0, end - first) }, (_, step) => first + step);
  }

  #measure() {
    const first = this.page[0] ?? 0;
    const { clientWidth, clientHeight, style } = this.element;
    this.columns = Math.max(1, Math.round(clientWidth / WIDTHS[this.#size]));
    this.#width = clientWidth / this.columns;
    this.#rows = Math.max(1, Math.round(clientHeight / (0.75 * this.#width + CAPTION)));
    this.#height = Math.max(1, Math.floor(clientHeight / this.#rows));
    // Whole pages, so that the last one can begin at the top too.
    const rows = Math.ceil(this.#length / this.pageSize) * this.#rows;
    for (const [name, pixels] of Object.entries({ width: this.#width, height: this.#height, length: rows * this.#height })) {
      style.setProperty(`--${name}`, `${pixels}px`);
    }
    this.#drop(() => true);
    this.scrollTo(first);
  }

  #drop(unwanted) {
    for (const [place, tile] of this.#tiles) {
      if (!unwanted(place)) continue;
      $("img", tile).removeAttribute("src"); // or a fast scroll would wait for pictures long gone
      tile.remove();
      this.#tiles.delete(place);
    }
  }

  #fill() {
    const top = Math.floor(this.element.scrollTop / this.#height);
    // The whole next page, since confirming this one jumps there.
    const wanted = this.#places(top - SPARE_ROWS, top + this.#rows + Math.max(SPARE_ROWS, this.#rows));
    this.#drop((place) => !(place >= wanted[0] && place <= wanted.at(-1)));
    for (const place of wanted.filter((one) => !this.#tiles.has(one))) {
      const tile = this.#make(place);
      tile.style.translate = `${(place % this.columns) * this.#width}px ${Math.floor(place / this.columns) * this.#height}px`;
      this.#tiles.set(place, tile);
      this.element.append(tile);
    }
    this.#onMove();
  }
}
