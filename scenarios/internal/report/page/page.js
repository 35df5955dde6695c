// What the reader has picked is in the page's address, after the #. The menus only change the address, and the page
// follows the address, so Back, a reload and a link all give the same page.

const menus = Object.fromEntries(["metric", "setting", "stretch", "workflow"].map(
  (name) => [name, document.getElementById(name)]));
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

// The figures that are in the page, by the indexes of their charts.
const figures = new Map();
// The workflow is undefined unless the reader has picked one. The step numbers a task of its critical path.
const picked = { workflow: undefined, step: undefined };
let isPrinting = false;

function viewOfPage() {
  return { ...picked, theme: prefersDark.matches && !isPrinting ? darkTheme : lightTheme };
}

function choicesInAddress() {
  return new URLSearchParams(location.hash.slice(1));
}

function choose(name, value) {
  const choices = choicesInAddress();
  choices.set(name, value);
  location.hash = choices.toString();
}

// Fills a menu with pairs of a value and its text. It selects the value that the address names, or else the first.
// A menu with nothing to choose is hidden.
function fillMenu(name, options) {
  const menu = menus[name];
  const wanted = choicesInAddress().get(name);
  const isFilled = options.length === menu.length &&
    options.every(([value, text], i) => menu[i].value === value && menu[i].textContent === text);
  if (!isFilled) {
    menu.replaceChildren(...options.map(([value, text]) => new Option(text, value)));
  }
  menu.selectedIndex = Math.max(0, options.findIndex(([value]) => value === wanted));
  menu.parentElement.hidden = options.length < 2;
  return menu.value;
}

// Puts the figures of some charts into an area. With headings, neighbours that have the same heading share a grid.
function layOut(area, indexes, withHeadings) {
  const children = [];
  let heading;
  for (const index of indexes) {
    const chart = charts[index];
    const startsHeading = withHeadings && chart.heading !== heading;
    if (startsHeading) {
      heading = chart.heading;
      children.push(createElement("h2", heading));
    }
    if (startsHeading || children.length === 0) {
      children.push(createElement("div", "", "figures"));
    }
    if (!figures.has(index)) {
      figures.set(index, new Figure(chart, viewOfPage));
    }
    children.at(-1).append(figures.get(index).element);
  }
  document.getElementById(area).replaceChildren(...children);
}

function ganttFigures() {
  return [...figures.values()].filter((figure) => figure.chart.kind === "gantt");
}

function showMetric(name, indexes) {
  const metric = metrics.find((other) => other.name === name);
  const ofMetric = indexes.filter((index) => charts[index].metric === name);
  document.getElementById("metric-title").textContent = metric.title;
  document.getElementById("metric-definition").textContent = metric.definition;
  const whyNoChart = ofMetric.length === 0 ? "There is no chart, since no result here has a value other than 0." : "";
  document.getElementById("metric-finding").textContent = `${metric.finding} ${whyNoChart}`;
  layOut("metric-charts", ofMetric, false);
  return ofMetric;
}

function showOtherCharts(pickedMetric, indexes) {
  const others = indexes.filter((index) => {
    const chart = charts[index];
    return index < usual && chart.kind !== "gantt" && chart.metric !== pickedMetric;
  });
  // The headline's charts come first in the list, but belong with those of the other metrics.
  const headings = [...new Set(others.map((index) => charts[index].heading))];
  others.sort((a, b) => headings.indexOf(charts[a].heading) - headings.indexOf(charts[b].heading));
  layOut("charts", others, true);
  return others;
}

function showSchedules(indexes) {
  const all = indexes.filter((index) => charts[index].kind === "gantt");
  const stretches = new Map(all.map((index) => [charts[index].stretch.id, charts[index].stretch.title]));
  const stretch = fillMenu("stretch", [...stretches]);
  const shown = all.filter((index) => charts[index].stretch.id === stretch);
  const workflows = workflowsIn(shown.map((index) => charts[index]));
  picked.workflow = fillMenu("workflow", [["", "none"], ...workflows.map((name) => [name, name])]) || undefined;
  picked.step = undefined;
  document.getElementById("schedule").hidden = shown.length === 0;
  layOut("gantt-charts", shown, false);
  return shown;
}

function showPath() {
  const ganttCharts = ganttFigures().map((figure) => figure.chart);
  const lines = picked.workflow === undefined ? [] : describePath(ganttCharts, picked.workflow, picked.step);
  document.getElementById("path").replaceChildren(...lines.map((line) => createElement("div", line)));
  document.getElementById("follow").hidden = picked.workflow === undefined;
}

// Moves along the picked critical path, by one task in the given direction.
function followPath(direction) {
  const shown = ganttFigures();
  const steps = stepsIn(shown.map((figure) => figure.chart), picked.workflow);
  picked.step = steps[Math.max(0, Math.min(steps.length - 1, steps.indexOf(picked.step) + direction))];
  bringIntoView(shown, picked.workflow, picked.step);
  shown.forEach((figure) => figure.draw());
  showPath();
}

function pickWorkflowOnClick(figure) {
  figure.instance.on("click", ({ dataIndex }) => {
    const { workflow } = figure.chart.boxes[dataIndex];
    if (workflow) {
      choose("workflow", workflow === picked.workflow ? "" : workflow);
    }
  });
}

// Makes the page show what its address names.
function followAddress() {
  const metric = fillMenu("metric", metrics.map(({ name, title }) => [name, title]));
  fillMenu("setting", settings.map(({ id, title }) => [id, title]));
  const setting = menus.setting.selectedIndex;
  for (const section of document.querySelectorAll("[data-setting]")) {
    section.hidden = Number(section.dataset.setting) !== setting;
  }

  // The page would jump if it became shorter while its new figures have no height yet.
  const main = document.querySelector("main");
  main.style.minHeight = `${main.offsetHeight}px`;
  const indexes = chartsBySetting[setting];
  const shown = new Set([showMetric(metric, indexes), showOtherCharts(metric, indexes), showSchedules(indexes)].flat());
  for (const [index, figure] of figures) {
    if (!shown.has(index)) {
      figure.dispose();
      figures.delete(index);
    }
  }
  // All the figures are laid out before any is drawn, because the width of each depends on the others.
  for (const figure of figures.values()) {
    const isNew = !figure.instance;
    if (isNew || figure.timeline || figure.isOutOfShape) {
      figure.draw();
    }
    if (isNew && figure.chart.kind === "gantt") {
      pickWorkflowOnClick(figure);
    }
  }
  showPath();
  main.style.minHeight = "";
}

function drawAll() {
  figures.forEach((figure) => figure.draw());
}

function drawResized() {
  [...figures.values()].filter((figure) => figure.isOutOfShape).forEach((figure) => figure.draw());
}

// A browser lays a page out for paper without running its scripts again, so the page takes that shape beforehand.
function setPrinting(printing) {
  isPrinting = printing;
  document.documentElement.classList.toggle("printing", printing);
  // Paper cannot be clicked, so it gets the details of the traces, and the definitions of the main table's columns.
  for (const details of [...document.querySelectorAll(".account details"), document.querySelector(".table details")]) {
    details?.toggleAttribute("open", printing);
  }
  rejoinWideTables();
  if (printing) {
    divideWideTables();
  }
  drawAll();
}

for (const [name, menu] of Object.entries(menus)) {
  menu.addEventListener("change", () => choose(name, menu.value));
}
document.getElementById("previous-task").addEventListener("click", () => followPath(-1));
document.getElementById("next-task").addEventListener("click", () => followPath(1));
addEventListener("hashchange", followAddress);
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
prefersDark.addEventListener("change", drawAll);
new ResizeObserver(() => requestAnimationFrame(drawResized)).observe(document.querySelector("main"));
followAddress();
