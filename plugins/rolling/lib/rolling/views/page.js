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

// Lines keep to the gutters between columns, and cross a column only below a region's lessons.
function draw() {
  const origin = map.getBoundingClientRect();
  const gutter = parseFloat(getComputedStyle(map.querySelector(".region") ?? map).columnGap);
  const box = (element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return { left: left - origin.x, right: right - origin.x, top: top - origin.y, bottom: bottom - origin.y };
  };
  const lane = lanes(Math.floor((gutter - 16) / 6));
  const shapes = edges.map(({ from, to }) => {
    const a = box(from), b = box(to), onward = b.left > a.right;
    const x1 = onward ? a.right + gutter : a.left, x2 = b.left;
    const adjacent = Math.abs(x1 - x2) < 1, y2 = b.top + 25;
    // Lines leave each side at a height of its own, or two neighbours' would look like one.
    const y1 = adjacent && a.top === b.top ? y2 : a.top + (onward ? 42 : 53);
    const below = box(from.closest(".region")).bottom - 12;
    const runs = adjacent ? [[x1, y1, y2]] : [[x1, y1, below], [x2, below, y2]];
    const turns = runs.flatMap(([column, ...ys]) => {
      const x = lane(column, ys, from);
      return ys.map((y) => [x, y]);
    });
    return `${rounded([[onward ? a.right : a.left, y1], ...turns, [x2 - 1, y2]])} m-5 -4 l5 4 l-5 4`;
  });
  edges.forEach(({ line }, n) => line.setAttribute("d", shapes[n])); // after all the measuring
}

// Gives a vertical run its x: a lane that no other lesson's lines use there, while there is one.
function lanes(count) {
  const taken = [];
  return (column, ys, from) => {
    const top = Math.min(...ys), bottom = Math.max(...ys);
    const near = taken.filter((r) => Math.abs(r.column - column) < 1 && r.top <= bottom && top <= r.bottom);
    const free = [...Array(count).keys()].filter((n) => near.every((r) => r.n !== n || r.from === from));
    const own = near.find((r) => r.from === from && (!free.length || free.includes(r.n)));
    const n = own?.n ?? free[0] ?? count - 1;
    taken.push({ column, top, bottom, from, n });
    return column - 15 - n * 6;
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

function light(event) {
  const lesson = event.target.closest(".lesson");
  for (const { from, to, line } of edges) {
    if (line.classList.toggle("lit", lesson === from || lesson === to)) svg.append(line); // on top
  }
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
for (const name of ["pointerover", "focusin"]) document.addEventListener(name, light);
for (const button of document.querySelectorAll("button")) {
  button.hidden = false;
  button.addEventListener("click", () => copy(button));
}

// Links are the browser's own, so that Back returns to where the reader was.
function reveal(lesson) {
  if (!lesson) return;
  lesson.open = true;
  lesson.querySelector("summary").focus({ preventScroll: true });
}
const addressed = () => reveal(document.getElementById(location.hash.slice(1)));
addEventListener("hashchange", addressed);
addressed();
// A second click on one link changes no address.
for (const link of document.querySelectorAll("a")) link.addEventListener("click", () => reveal(target(link)));
