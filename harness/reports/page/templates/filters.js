// The filters of the list of games. They show the address, and change nothing but it.

class Filters {
  #selects = findAll("#filters select");
  #reasons;

  constructor(reasons) {
    this.#reasons = reasons;
    for (const select of this.#selects) select.onchange = () => address.go(this.#chosen());
  }

  /** Returns the filters of this state that mean something. */
  show(state) {
    const choices = this.#choices(state);
    for (const select of this.#selects) {
      const options = choices[select.name].map(([value, text]) => html("option", { value }, text));
      const isSame = (option, index) => option.isEqualNode(select.options[index]);
      // Otherwise a live page would close the list that the reader is choosing from.
      if (options.length !== select.length || !options.every(isSame)) select.replaceChildren(...options);
      const index = Math.max(0, options.findIndex(({ value }) => value === state[select.name]));
      if (select.selectedIndex !== index) select.selectedIndex = index;
    }
    return this.#chosen();
  }

  #chosen() {
    const chosen = Object.fromEntries(this.#selects.map(({ name, value }) => [name, value]));
    return !chosen.engine && ["won", "lost"].includes(chosen.result) ? { ...chosen, result: "" } : chosen;
  }

  /** The first of each is no filter. A name that only the address has is offered too, and matches nothing. */
  #choices({ engine, opponent, reason }) {
    const { seats = [], names = [] } = data.choices ?? {};
    const any = (...pairs) => [["", "any"], ...pairs];
    const named = (...values) => [...new Set(values)].filter(Boolean).map((value) => [value, labelOf(value)]);
    const own = engine ? [["won", "engine won"], ["lost", "engine lost"]] : [];
    const reasons = named(...this.#reasons, reason !== "forfeit" && reason);
    return {
      engine: any(...named(...names, engine)),
      opponent: any(...named(...names, opponent)),
      result: any(...seats.map((seat, index) => [`${index}`, `${seat} won`]), ["draw", "draw"], ...own),
      reason: any(["forfeit", "any forfeit"], ...reasons),
      scope: [["", "this run"], ["all", "the whole folder"]],
      order: [["", "oldest first"], ["newest", "newest first"]],
    };
  }
}
