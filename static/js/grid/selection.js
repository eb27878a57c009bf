// Which places are selected, and which one has the mark that the keys move.
export class Selection {
  places = new Set();
  mark = null;
  #anchor = null;

  toggle(place) {
    if (!this.places.delete(place)) this.places.add(place);
    this.#anchor = this.mark = place;
  }

  moveTo(place) {
    this.#anchor = this.mark = place;
  }

  extendTo(place) {
    const from = this.#anchor ?? place;
    for (let at = Math.min(from, place); at <= Math.max(from, place); at++) this.places.add(at);
    this.#anchor = from;
    this.mark = place;
  }

  all(length) {
    this.places = new Set(Array(length).keys());
  }

  clear() {
    this.places = new Set();
  }
}
