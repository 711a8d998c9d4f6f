// Builds elements and words. The scripts are joined into one module, so later files use these names.
// Text only ever becomes text nodes and attribute values: names and output come from engines.

const data = JSON.parse(document.getElementById("data").textContent);
const find = (selector) => document.querySelector(selector);
const findAll = (selector, root = document) => [...root.querySelectorAll(selector)];

/** Attributes that start with "on" are listeners. Styles go through the CSSOM, as the page's policy demands. */
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") Object.assign(node.style, value);
    else if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child !== null && child !== false));
  return node;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const range = (length) => Array.from({ length }, (_, index) => index);
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const isPlainKey = (event) => !(event.altKey || event.ctrlKey || event.metaKey);

const PLAIN = new Intl.NumberFormat("en", { maximumSignificantDigits: 9 });
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const SCIENTIFIC = new Intl.NumberFormat("en", { notation: "scientific", maximumSignificantDigits: 6 });
const isTiny = (number) => number && Math.abs(number) < 1e-4;
const figure = (number) => (isTiny(number) ? SCIENTIFIC.format(number).toLowerCase() : PLAIN.format(number || 0)); // never -0
const brief = (number) => (Math.abs(number) < 1e5 ? figure(number) : COMPACT.format(number));
const signed = (number) => (number > 0 ? "+" : "") + brief(number);
const counted = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
const duration = (ms) => (ms < 1000 ? `${+ms.toPrecision(3)}ms` : `${+(ms / 1000).toPrecision(3)}s`);
const shortened = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

/** The names of a sweep differ at their ends, so they wrap after a comma instead of being cut. */
const wrappable = (text) => text.split(/(?<=,)/).flatMap((part) => [part, html("wbr")]);

/** A long name less what it shares with others. */
const labelOf = (name) => data.labels?.find(([full]) => full === name)?.[1] ?? name;
const nameNodes = (name) => wrappable(labelOf(name));

/** The harness's messages mark commands with backticks. */
const prose = (text) => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? html("code", {}, part) : part));

function markCurrent(parent, node) {
  parent.querySelector("[aria-current]")?.removeAttribute("aria-current");
  node?.setAttribute("aria-current", "true");
}
