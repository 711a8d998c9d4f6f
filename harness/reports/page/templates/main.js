// Starts the page.

const livePage = data.live && new LivePage(); // first, to see the markup as it came
setUpTheme();
findAll(".part").forEach(fillIn);
listSections();
const gameList = new GameList(data.live ? new ServedGames() : new ListedGames());

address.follow(async (isNew) => {
  const { section, game } = address.state;
  if (isNew && section) document.getElementById(section)?.scrollIntoView();
  await gameList.show();
  if (!isNew || (section ? section !== "games" : !game)) return;
  const shown = find("#viewer").hidden ? find("#missing") : find("#viewer");
  (section ? find("#games") : shown).scrollIntoView();
  shown.focus({ preventScroll: true });
});

// A link within the page changes only what it names.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || !isPlainKey(event) || event.shiftKey) return;
  event.preventDefault();
  const { section, game } = Address.parse(link.hash);
  address.go(game ? gameList.stateFor(game) : { ...address.state, section }, { scroll: true });
});

livePage?.follow(gameList);
