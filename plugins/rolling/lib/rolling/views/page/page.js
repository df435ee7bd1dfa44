"use strict";
const map = document.querySelector(".map");
const svg = map.querySelector("svg");
const target = (link) => document.getElementById(link.getAttribute("href").slice(1));

const edges = [...map.querySelectorAll("a.from")].map((link) => {
  const from = target(link), to = link.closest(".lesson");
  const line = svg.appendChild(document.createElementNS(svg.namespaceURI, "path"));
  line.classList.toggle("walked", from.matches(".done"));
  line.classList.toggle("aside", to.matches(".outside"));
  return { from, to, line };
});
let chosen = map.querySelector(".chosen");
const touches = ({ from, to }, lesson) => lesson === from || lesson === to;

// Lines keep to the gutters between columns, and cross a column only below a region's lessons.
function draw() {
  const origin = map.getBoundingClientRect();
  const grid = getComputedStyle(map.querySelector(".region") ?? map);
  const gutter = parseFloat(grid.columnGap);
  // One column has one gutter, with room for only the chosen lesson's lines: those in, and those out.
  const narrow = !grid.gridTemplateColumns.includes(" ");
  const box = (element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return { left: left - origin.x, right: right - origin.x, top: top - origin.y, bottom: bottom - origin.y };
  };
  const lane = lanes(narrow ? 2 : Math.floor((gutter - 16) / 6), narrow ? 12 : 6);
  const shapes = edges.map(({ from, to }) => {
    if (narrow && !touches({ from, to }, chosen)) return "";
    const a = box(from), b = box(to), onward = b.left > a.right;
    const x1 = onward ? a.right + gutter : a.left, x2 = b.left;
    const adjacent = Math.abs(x1 - x2) < 1, y2 = b.top + 25;
    // Lines leave each side at a height of its own, or two neighbours' would look like one.
    const y1 = adjacent && a.top === b.top ? y2 : a.top + (onward ? 42 : 53);
    const below = box(from.closest(".region")).bottom - 12;
    const runs = adjacent ? [[x1, y1, y2]] : [[x1, y1, below], [x2, below, y2]];
    const turns = runs.flatMap(([column, ...ys]) => {
      const x = lane(column, ys, narrow ? from === chosen : from);
      return ys.map((y) => [x, y]);
    });
    return `${rounded([[onward ? a.right : a.left, y1], ...turns, [x2 - 1, y2]])} m-5 -4 l5 4 l-5 4`;
  });
  edges.forEach(({ line }, n) => line.setAttribute("d", shapes[n])); // after all the measuring
}

// Returns the x of a vertical segment, using a lane free of other owners' lines if one is left.
function lanes(count, spacing) {
  const taken = [];
  return (column, ys, owner) => {
    const top = Math.min(...ys), bottom = Math.max(...ys);
    const near = taken.filter((r) => Math.abs(r.column - column) < 1 && r.top <= bottom && top <= r.bottom);
    const free = [...Array(count).keys()].filter((n) => near.every((r) => r.n !== n || r.owner === owner));
    const own = near.find((r) => r.owner === owner && (!free.length || free.includes(r.n)));
    const n = own?.n ?? free[0] ?? count - 1;
    taken.push({ column, top, bottom, owner, n });
    return column - 15 - n * spacing;
  };
}

function rounded(points) {
  const toward = ([x, y], [u, v]) => {
    const share = Math.min(0.5, 8 / Math.hypot(u - x, v - y));
    return [x + (u - x) * share, y + (v - y) * share];
  };
  const corners = points.slice(1, -1).map(
    (point, n) => `L${toward(point, points[n])} Q${point} ${toward(point, points[n + 2])}`,
  );
  return `M${points[0]} ${corners.join(" ")} L${points.at(-1)}`;
}

function mark(lesson, name) {
  for (const edge of edges) {
    if (edge.line.classList.toggle(name, touches(edge, lesson))) svg.append(edge.line); // on top
  }
}

// A lesson stays chosen until another is, wherever the pointer and the focus go meanwhile.
function choose(lesson) {
  if (!lesson) return;
  chosen?.classList.remove("chosen");
  chosen = lesson;
  chosen.classList.add("chosen");
  mark(chosen, "lit");
  draw();
}

async function copy(button) {
  const code = button.previousElementSibling;
  getSelection().selectAllChildren(code); // for a browser that refuses the clipboard
  button.textContent = await navigator.clipboard?.writeText(code.textContent).then(
    () => "Copied",
    () => null,
  ) ?? "Selected";
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

const resizes = new ResizeObserver(draw);
for (const cell of map.querySelectorAll(".depth, .lesson")) resizes.observe(cell);
choose(chosen);
for (const name of ["click", "focusin"]) {
  map.addEventListener(name, (event) => {
    // A click on a link has already chosen the lesson that it leads to.
    if (name === "focusin" || !event.target.closest("a")) choose(event.target.closest(".lesson"));
  });
}
document.addEventListener("pointerover", (event) => mark(event.target.closest(".lesson"), "pointed"));
for (const button of document.querySelectorAll("button")) {
  button.hidden = false;
  button.addEventListener("click", () => copy(button));
}

// Links are the browser's own, so that Back returns to where the reader was. Each place in the
// history notes the link by which it was left, and Back gives the focus to that link.
const links = [...document.querySelectorAll("a[href^='#']")];

function reveal(element) {
  if (!element) return;
  for (let around = element; around; around = around.parentElement) {
    if (around.matches("details")) around.open = true;
  }
  const control = element.matches("details") ? element.querySelector("summary") : element;
  control.focus({ preventScroll: true });
}

function arrive() {
  reveal(links[history.state?.leftBy] ?? document.getElementById(location.hash.slice(1)));
}

addEventListener("hashchange", arrive);
arrive();
links.forEach((link, leftBy) => link.addEventListener("click", () => {
  if (link.hash !== location.hash) history.replaceState({ leftBy }, "");
  // A second click on one link changes no address, so nothing else would reveal its target.
  reveal(target(link));
}));
