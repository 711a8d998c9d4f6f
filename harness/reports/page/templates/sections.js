// Fills in the parts of the page that come as markup.

/** By a section's id: the keys of `data` that it is drawn from, and the drawing. */
const PLOTS = {
  llr: [["comparison"], () => [llrPlot(data.comparison)]],
  rounds: [["comparison"], () => [roundsPlot(data.comparison)]],
  effects: [["tuning"], () => effectPlots(data.tuning)],
  tuning: [["tuning"], () => tuningPlots(data.tuning)],
  stages: [["stages"], () => data.stages.flatMap(stagePlot)],
  ratings: [["entrants"], () => [ratingPlot(data.entrants)]],
  "cross-table": [
    ["entrants", "pairings"],
    () => [heatMap((...ranks) => showPairing(...ranks.map((rank) => data.entrants[rank].name)))],
  ],
  history: [["history"], () => [historyPlot(data.history)]],
  sweeps: [["entrants", "sweeps"], () => data.sweeps.map(sweepPlot)],
};

function fillIn(part) {
  setUpTable(part);
  for (const node of findAll("#verdict, .prose", part)) node.replaceChildren(...prose(node.textContent));
  for (const details of findAll(".group:first-of-type, .group > details:first-of-type", part)) details.open = true;
  part.querySelector(".plot")?.append(...PLOTS[part.id][1]());
}

function listSections() {
  const link = (section) => html("a", { href: `#${section.id}` }, section.querySelector("h2").textContent);
  const nav = html("nav", {}, findAll("section").map(link));
  if (nav.innerHTML !== find("nav").innerHTML) find("nav").replaceChildren(...nav.children);
}
