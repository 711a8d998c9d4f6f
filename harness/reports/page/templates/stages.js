// A knockout's bracket, and the rounds of a Swiss stage.

const STAGE_NAMES = { swiss: "Swiss", knockout: "Knockout" };
const LAST_ROUNDS = ["Final", "Semi-finals", "Quarter-finals"];
const SETTLED = { "extra games": "after extra games", seed: "tied, and settled by seed" };

const pointsText = (points) => (points % 1 === 0.5 ? `${Math.floor(points) || ""}½` : figure(points));

function matchBox({ a, b, score, winner, settled_by: settledBy }) {
  const isPaired = a !== null && b !== null;
  const hasScore = isPaired && (settledBy !== "" || score.some(Boolean));
  const side = (name, index) =>
    html(
      "span",
      { class: name === null ? "side muted" : name === winner ? "side winner" : "side" },
      html("span", { class: "who" }, name === null ? (settledBy === "bye" ? "bye" : "–") : nameNodes(name)),
      html("span", { class: "points" }, hasScore && pointsText(score[index])),
    );
  const remark = SETTLED[settledBy];
  const parts = [[a, b].map(side), remark ? html("small", {}, remark) : null];
  const kind = [a, b].includes(data.own) ? "match own" : "match";
  if (!isPaired) return html("div", { class: kind }, parts);
  return html("button", { class: kind, title: `${a} against ${b}`, onclick: () => showPairing(a, b) }, parts);
}

function stagePlot({ kind, rounds }, index, stages) {
  const roundName = (number) => (kind === "knockout" && LAST_ROUNDS[rounds.length - 1 - number]) || `Round ${number + 1}`;
  const column = (matches, number) =>
    html(
      "div",
      { class: "round" },
      html("h4", {}, roundName(number)),
      matches.map((match) => html("div", { class: "place" }, matchBox(match))),
    );
  if (!rounds.length) return [];
  const title = stages.length > 1 ? `Stage ${index + 1}: ${STAGE_NAMES[kind]}` : STAGE_NAMES[kind];
  const attributes = { id: `stage-${index + 1}`, class: "scroll", tabindex: 0, role: "group", "aria-label": title };
  return [html("h3", {}, title), html("div", attributes, html("div", { class: `stage ${kind}` }, rounds.map(column)))];
}
