// Sorts the tables, and fits long names into them.

const LONG_CELL = 24; // characters; shorter names and commands are kept on one line
const WORDS = new Intl.Collator("en", { numeric: true });
const sortings = new Map(); // by a section's id: its column's index, and whether it ascends

/** Figures sort from the greatest and words from A; a second press turns that round. */
function toggleSorting(section, header) {
  const startsAscending = !header.classList.contains("figure") || header.textContent === "#";
  const ascending = header.ariaSort ? header.ariaSort === "descending" : startsAscending;
  sortings.set(section.id, [header.cellIndex, ascending]);
  sortTable(section);
}

/** Missing figures come last. */
function sortTable(section) {
  const [column, ascending] = sortings.get(section.id) ?? [];
  const headers = findAll(".sortable th", section);
  if (!headers[column]) return;
  const isFigure = headers[column].classList.contains("figure");
  const compare = (...rows) => {
    const [one, other] = rows.map((row) => row.cells[column]);
    const missing = (one.dataset.key === "") - (other.dataset.key === "");
    const order = isFigure ? one.dataset.key - other.dataset.key : WORDS.compare(one.textContent, other.textContent);
    return missing || (ascending ? order : -order);
  };
  const body = section.querySelector(".sortable tbody");
  body.append(...[...body.rows].sort(compare));
  for (const header of headers) header.removeAttribute("aria-sort");
  headers[column].setAttribute("aria-sort", ascending ? "ascending" : "descending");
}

function setUpTable(section) {
  for (const header of findAll(".sortable th", section)) header.firstChild.onclick = () => toggleSorting(section, header);
  for (const cell of findAll("td.name, td.code", section)) {
    const [text, isName] = [cell.textContent, cell.matches(".name")];
    if (isName && text === data.own) cell.parentNode.classList.add("own");
    if (text.length <= LONG_CELL) continue;
    cell.classList.add("long");
    cell.replaceChildren(html("span", {}, wrappable(text)));
    // For a narrow screen, with a place to wrap after each comma.
    if (isName && labelOf(text) !== text) cell.dataset.label = labelOf(text).replaceAll(",", ",\u200b");
  }
  sortTable(section);
}
