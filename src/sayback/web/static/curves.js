// The training curves: for each stage, a chart for each of its losses.

import { count, html, svg } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [320, 190, 44, 20, 10, 26];
const SETS = { train: "Training", dev: "Development" };

const short = (number) => String(Number(number.toPrecision(3)));

// Round numbers from at most `low` to at least `high`.
function ticks(low, high, least = 0) {
  const rough = Math.max((high - low) / 4, least) || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const gap = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / gap);
  return Array.from({ length: Math.max(2, Math.ceil(high / gap) - first + 1) }, (_, index) => (first + index) * gap);
}

const scale = (marks, from, to) => (value) => from + ((to - from) * (value - marks[0])) / (marks.at(-1) - marks[0]);

function chart(loss, entries) {
  const series = Object.keys(SETS)
    .map((set) => [set, entries.filter((entry) => loss in entry[set]).map((entry) => [entry.step, entry[set][loss]])])
    .filter(([, points]) => points.length);
  const values = series.flatMap(([, points]) => points.map(([, value]) => value));
  const across = ticks(entries[0].step, entries.at(-1).step, 1);
  const up = ticks(Math.min(0, ...values), Math.max(...values));
  const [x, y] = [scale(across, LEFT, WIDTH - RIGHT), scale(up, HEIGHT - BOTTOM, TOP)];
  const course = series.map(([set, points]) => `${SETS[set]} from ${short(points[0][1])} to ${short(points.at(-1)[1])}`);
  const dot = (set, [step, value]) =>
    svg("circle", { cx: x(step), cy: y(value), r: 3 }, svg("title", {}, `${SETS[set]}, step ${step}: ${short(value)}`));
  const drawing = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `${loss}. ${course.join(". ")}.` },
    up.map((value) => svg("line", { x1: LEFT, x2: WIDTH - RIGHT, y1: y(value), y2: y(value) })),
    up.map((value) => svg("text", { x: LEFT - 8, y: y(value) + 4, "text-anchor": "end" }, short(value))),
    across.map((step) => svg("text", { x: x(step), y: HEIGHT - 6, "text-anchor": "middle" }, count(step))),
    series.map(([set, points]) =>
      svg(
        "g",
        { class: set },
        svg("polyline", { points: points.map(([step, value]) => `${x(step)},${y(value)}`).join(" ") }),
        points.map((point) => dot(set, point)),
      ),
    ),
  );
  const key = series.map(([set, points]) => html("li", { class: set }, `${SETS[set]} ${short(points.at(-1)[1])}`));
  return html("figure", {}, html("figcaption", {}, loss), drawing, html("ul", { class: "key" }, key));
}

function stage(name, entries) {
  const losses = [...new Set(entries.flatMap((entry) => Object.keys({ ...entry.train, ...entry.dev })))];
  return html(
    "section",
    { class: "card" },
    html("h2", {}, `Stage: ${name}`),
    html("p", { class: "hint" }, "Each loss by step, with its last value. Lower is better."),
    html("div", { class: "charts" }, losses.map((loss) => chart(loss, entries))),
  );
}

export function trainingPanel(panel, log) {
  const names = [...new Set(log.map((entry) => entry.stage))];
  panel.append(...names.map((name) => stage(name, log.filter((entry) => entry.stage === name))));
  if (!log.length) panel.append(html("p", { class: "blank" }, "This model's folder holds no training log."));
}
