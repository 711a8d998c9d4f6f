// Fills in the page.

const LONG_CELL = 24; // characters; shorter names and commands are kept on one line

/** Figures sort from the greatest and words from A; a second press turns that round. Missing figures come last. */
function sortBy(header) {
  const body = header.closest("table").tBodies[0];
  const isFigure = header.classList.contains("figure");
  const startsAscending = !isFigure || header.textContent === "#";
  const ascending = header.ariaSort ? header.ariaSort === "descending" : startsAscending;
  const words = new Intl.Collator("en", { numeric: true });
  const compare = (...rows) => {
    const [one, other] = rows.map((row) => row.cells[header.cellIndex]);
    const missing = (one.dataset.key === "") - (other.dataset.key === "");
    const order = isFigure ? one.dataset.key - other.dataset.key : words.compare(one.textContent, other.textContent);
    return missing || (ascending ? order : -order);
  };
  body.append(...[...body.rows].sort(compare));
  for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
}

function setUpTables() {
  for (const button of document.querySelectorAll(".sortable th button")) button.onclick = () => sortBy(button.parentNode);
  for (const cell of document.querySelectorAll("td.name, td.code")) {
    if (cell.textContent.length <= LONG_CELL) continue;
    cell.classList.add("long");
    cell.replaceChildren(...wrappable(cell.textContent, Infinity));
  }
}

function setUpTheme() {
  const [root, button, system] = [document.documentElement, find("#theme"), matchMedia("(prefers-color-scheme: dark)")];
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  const relabel = () => (button.textContent = isDark() ? "Light" : "Dark");
  button.onclick = () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    relabel();
  };
  system.onchange = relabel;
  relabel();
}

/** The harness's messages mark commands with backticks. */
function setCommandsAsCode(node) {
  const parts = node.textContent.split(/`([^`]+)`/);
  node.replaceChildren(...parts.map((part, index) => (index % 2 ? html("code", {}, part) : part)));
}

setUpTheme();
setUpTables();
document.querySelectorAll("#verdict, .prose").forEach(setCommandsAsCode);
for (const section of document.querySelectorAll("section")) {
  find("nav").append(html("a", { href: `#${section.id}` }, section.querySelector("h2").textContent));
}
for (const details of document.querySelectorAll(".group:first-of-type, .group > details:first-of-type")) details.open = true;

const gameList = data.games.length ? new GameList() : null;
const plots = {
  llr: () => [llrPlot(data.comparison)],
  rounds: () => [roundsPlot(data.comparison)],
  tuning: () => tuningPlots(data.tuning),
  ratings: () => [ratingPlot(data.entrants)],
  "cross-table": () => [heatMap((...ranks) => gameList.showPairing(...ranks.map((rank) => data.entrants[rank].name)))],
  history: () => [historyPlot(data.history)],
  sweeps: () => data.sweeps.map(sweepPlot),
};
for (const [id, draw] of Object.entries(plots)) find(`#${id} .plot`)?.append(...draw());
