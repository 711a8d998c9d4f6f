// Changes a page under its reader without moving them.

/** The node in a new part that stands where this one stands in the old. */
function counterpart(node, part) {
  const owner = node.closest("[id]");
  const twin = owner.id === part.id ? part : part.querySelector(`#${owner.id}`);
  return node === owner ? twin : twin && findAll(node.tagName, twin)[findAll(node.tagName, owner).indexOf(node)];
}

/** With what is unfolded, scrolled and focused in it. */
function replacePart(old, part) {
  const twins = (nodes, read) => nodes.map((node) => [counterpart(node, part), read(node)]).filter(([twin]) => twin);
  const folds = twins(findAll("details", old), (node) => node.open);
  const scrolls = twins(findAll(".scroll, .group, pre", old), (node) => [node.scrollLeft, node.scrollTop]);
  const focused = old.contains(document.activeElement) ? counterpart(document.activeElement, part) : null;
  old.replaceWith(part);
  for (const [twin, isOpen] of folds) twin.open = isOpen;
  for (const [twin, place] of scrolls) if (place.some(Boolean)) twin.scrollTo(...place);
  focused?.focus({ preventScroll: true });
}

/** Whatever grows or shrinks above it, the section in the middle of the window stays there. */
function keepingPlace(change) {
  const id = scrollY && findAll("section").find((node) => node.getBoundingClientRect().bottom > innerHeight / 2)?.id;
  const top = () => id && document.getElementById(id)?.getBoundingClientRect().top;
  const before = top();
  change();
  const shift = top() - before;
  if (shift) scrollBy(0, shift);
}

const isInUse = (part) => part.matches(":active") || (!getSelection().isCollapsed && getSelection().containsNode(part, true));
