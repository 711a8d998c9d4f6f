// The list of games: its filters, its keys, and links to a game.

const ROWS_AT_ONCE = 100;
const REPLAY_KEYS = { ArrowLeft: "back", ArrowRight: "forward", Home: "start", End: "end", p: "play", P: "play" };
const LIST_KEYS = { ArrowUp: -1, ArrowDown: 1 };

class GameList {
  #games = data.games.map((game) => ({ ...game, moves: game.moves.split(" ").filter(Boolean) }));
  #matching = [];
  #viewer = new Viewer();
  #body = find("#game-list tbody");
  #filters = Object.fromEntries([...document.querySelectorAll("#filters select")].map((node) => [node.name, node]));

  constructor() {
    const [first, second] = data.seats;
    const named = (values) => [...new Set(values)].map((value) => [value, value]);
    const names = named([...data.entrants.map(({ name }) => name), ...this.#games.flatMap((game) => game.players)]);
    const choices = {
      engine: names,
      opponent: names,
      result: Object.entries({ 0: `${first} won`, 1: `${second} won`, draw: "draw", won: "engine won", lost: "engine lost" }),
      reason: named(this.#games.map((game) => game.reason).sort()),
    };
    for (const [name, select] of Object.entries(this.#filters)) {
      select.append(...[["", "any"], ...choices[name]].map(([value, text]) => html("option", { value }, text)));
      select.onchange = () => this.#filter();
    }
    const titles = ["Game", first, second, "Result", "Moves", "Reason"];
    find("#game-list thead").append(html("tr", {}, titles.map((title) => html("th", { scope: "col" }, title))));
    find("#more").onclick = () => this.#extend(this.#body.rows.length + ROWS_AT_ONCE);
    find("#browser").hidden = false;
    document.addEventListener("keydown", (event) => this.#press(event));
    // By the click too, since following the same link twice changes no hash.
    document.addEventListener("click", ({ target }) => this.#follow(target.closest("a")?.hash ?? ""));
    addEventListener("hashchange", () => this.#follow(location.hash));
    this.#filter();
    this.#follow(location.hash);
  }

  showPairing(engine, opponent) {
    this.#setFilters({ engine, opponent });
    find("#games").scrollIntoView();
    find("#viewer").focus({ preventScroll: true });
  }

  #setFilters(values) {
    for (const [name, select] of Object.entries(this.#filters)) select.value = values[name] ?? "";
    this.#filter();
  }

  #filter() {
    const { engine, opponent, result, reason } = this.#filters;
    for (const option of result.querySelectorAll("[value=won], [value=lost]")) option.disabled = !engine.value;
    if (result.selectedOptions[0].disabled) result.value = "";
    const fitsSeat = ({ players, winner }, seat) =>
      ["", players[seat]].includes(engine.value) &&
      ["", players[1 - seat]].includes(opponent.value) &&
      ["", ...(winner === null ? ["draw"] : [`${winner}`, winner === seat ? "won" : "lost"])].includes(result.value);
    this.#matching = this.#games.filter(
      (game) => ["", game.reason].includes(reason.value) && (fitsSeat(game, 0) || fitsSeat(game, 1)),
    );
    const count = `${figure(this.#matching.length)} of ${counted(this.#games.length, "listed game")}`;
    const hint = data.leftOut && !this.#matching.length ? "; there may be some among those left out" : "";
    find("#matches").textContent = count + hint;
    find("#viewer").hidden = !this.#matching.length;
    this.#body.replaceChildren();
    this.#extend(ROWS_AT_ONCE);
    this.#choose(0);
  }

  #extend(length) {
    const start = this.#body.rows.length;
    this.#body.append(...this.#matching.slice(start, length).map((game, index) => this.#row(game, start + index)));
    find("#more").hidden = this.#body.rows.length === this.#matching.length;
  }

  #row({ number, players, winner, moves, reason }, index) {
    return html(
      "tr",
      { onclick: () => this.#choose(index, true) },
      html("td", {}, html("button", { tabindex: -1, "aria-label": `Replay game ${number}` }, figure(number))),
      players.map((name, seat) => html("td", { class: seat === winner ? "winner" : "", title: name }, wrappable(name))),
      html("td", {}, ["1-0", "0-1"][winner] ?? "draw"),
      html("td", {}, moves.length),
      html("td", { class: isForfeit(reason) || reason === "disputed" ? "bad" : "muted" }, reason),
    );
  }

  /** The list is one stop for Tab: its chosen row. */
  #choose(index, focus = false) {
    if (!this.#matching[index]) return;
    if (index >= this.#body.rows.length) this.#extend(index + ROWS_AT_ONCE);
    const row = this.#body.rows[index];
    this.#body.querySelector("[aria-current] button")?.setAttribute("tabindex", -1);
    markCurrent(this.#body, row);
    row.querySelector("button").tabIndex = 0;
    if (focus) row.querySelector("button").focus({ preventScroll: true });
    // Only the list scrolls, so that the board stays where it is.
    const box = find("#finder .scroll");
    const room = 2 * row.offsetHeight;
    box.scrollTop = clamp(box.scrollTop, row.offsetTop + room - box.clientHeight, row.offsetTop - room);
    this.#viewer.open(this.#matching[index]);
  }

  #follow(hash) {
    const game = this.#games.find(({ id }) => hash === `#game-${id}`);
    if (!game) return;
    if (!this.#matching.includes(game)) this.#setFilters({});
    this.#choose(this.#matching.indexOf(game));
    find("#viewer").scrollIntoView();
    find("#viewer").focus({ preventScroll: true });
  }

  /** The keys that scroll a page are taken only from within the list or the replay. */
  #press(event) {
    const { key, target } = event;
    if (!isPlainKey(event) || !this.#matching.length || target.matches("select, pre")) return;
    const isInside = target.closest("#browser") !== null;
    if (!isInside && !(target === document.body && /^(ArrowLeft|ArrowRight|p)$/i.test(key))) return;
    const chosen = this.#matching.indexOf(this.#viewer.game);
    if (key in REPLAY_KEYS) this.#viewer.actions[REPLAY_KEYS[key]]();
    else if (key in LIST_KEYS) this.#choose(chosen + LIST_KEYS[key], this.#body.contains(target));
    else return;
    event.preventDefault();
  }
}
