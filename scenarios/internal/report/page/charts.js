"use strict";
// Draws the charts that the page describes. Users' text reaches the page only as text nodes and SVG text.
const { charts, scenes } = JSON.parse(document.getElementById("data").textContent);
const ink = "#1d2329";
const dashes = ["solid", [7, 4], [2, 3], [9, 3, 2, 3]];
const markers = ["circle", "rect", "triangle", "diamond"];
const number = (v) => v.toLocaleString("en-US", { maximumSignificantDigits: 5 });

function element(tag, text) {
  const e = document.createElement(tag);
  e.textContent = text ?? "";
  return e;
}

function tip(lines) {
  const e = element("div", lines.join("\n"));
  e.style.whiteSpace = "pre";
  return e;
}

function axis(a, vertical) {
  const common = {
    name: a.label,
    nameLocation: vertical ? "end" : "middle",
    nameGap: vertical ? 12 : 28,
    nameTextStyle: { color: ink, fontSize: 13, align: vertical ? "left" : "center" },
    axisLine: { show: true, onZero: false, lineStyle: { color: "#59636e" } },
    splitLine: { lineStyle: { color: "#eceff2" } },
  };
  if (a.names) {
    return { ...common, type: "category", data: a.names, axisTick: { alignWithLabel: true }, axisLabel: { color: ink, width: 190, overflow: "truncate" } };
  }
  return { ...common, type: a.log ? "log" : "value", min: a.min, max: a.max, scale: true, axisLabel: { color: ink, formatter: number, hideOverlap: true } };
}

// Draws each point's 95% intervals. The data holds their ends, so that the axes make room for them.
function whiskers(s, colour) {
  const data = s.x.map((x, i) => [x, s.y[i], ...s.reach[i]]);
  const renderItem = (params, api) => {
    const [x, y, left, right, low, high] = data[params.dataIndex];
    const line = ([x1, y1], [x2, y2]) => ({ type: "line", shape: { x1, y1, x2, y2 }, style: { stroke: colour, lineWidth: 1.2 } });
    const capped = (a, b, dx, dy) => [line(a, b), ...[a, b].map(([px, py]) => line([px - dx, py - dy], [px + dx, py + dy]))];
    return {
      type: "group",
      children: [
        ...(right > left ? capped(api.coord([left, y]), api.coord([right, y]), 0, 4) : []),
        ...(high > low ? capped(api.coord([x, low]), api.coord([x, high]), 4, 0) : []),
      ],
    };
  };
  return { type: "custom", name: s.name, data, renderItem, encode: { x: [0, 2, 3], y: [1, 4, 5] }, silent: true, clip: true, z: 5 };
}

function bars(c, option) {
  option.xAxis = { ...option.xAxis, scale: false, min: c.x.min };
  option.yAxis = [
    { ...option.yAxis, inverse: true, axisLine: { onZero: true, lineStyle: { color: "#59636e" } }, axisTick: { show: false } },
    { type: "category", data: c.series.map((s) => s.text), inverse: true, axisLine: { show: false }, axisTick: { show: false }, axisLabel: { color: ink } },
  ];
  option.grid = { ...option.grid, top: 8, right: 8 };
  option.series = [
    { type: "bar", barCategoryGap: "30%", data: c.series.map((s) => ({ value: [s.x[0], s.y[0]], name: s.name, itemStyle: { color: s.colour } })), encode: { x: 0, y: 1 } },
    ...c.series.map((s) => whiskers(s, ink)),
  ];
  option.tooltip.formatter = (p) => tip([p.name, `${c.x.label}: ${number(p.value[0])}`]);
  return 56 + 30 * c.series.length;
}

function lines(c, option, pixels) {
  if (c.x.ticks) {
    option.xAxis.axisTick = { customValues: c.x.ticks };
    option.xAxis.axisLabel.customValues = c.x.ticks;
  }
  option.series = c.series.flatMap((s) => [
    {
      type: (c.kind === "points" && !s.guide) || s.loose ? "scatter" : "line",
      name: s.name,
      data: s.x.map((x, i) => [x, s.y[i]]),
      color: s.colour,
      symbol: s.marked ? markers[s.marker % markers.length] : "none",
      symbolSize: c.kind === "points" ? 11 : 8,
      itemStyle: { opacity: 1 },
      symbolKeepAspect: true,
      lineStyle: { width: s.marked ? 2 : 1.5, type: dashes[s.style % dashes.length] },
      z: s.guide ? 1 : 6,
    },
    ...(s.reach ? [whiskers(s, s.colour)] : []),
  ]);
  const rows = Math.ceil(c.series.reduce((width, s) => width + 40 + 6 * s.name.length, 0) / (pixels - 20));
  option.legend = { bottom: 0, symbolKeepAspect: true, itemHeight: 10, data: c.series.map((s) => ({ name: s.name, itemStyle: { opacity: s.marked ? 1 : 0 } })), textStyle: { color: ink } };
  option.grid.bottom += 24 * rows;
  option.tooltip.trigger = c.kind === "points" ? "item" : "axis";
  option.tooltip.formatter = (params) => {
    const points = [params].flat().filter((p) => p.seriesType !== "custom");
    const x = points[0].value[0];
    return tip([`${c.x.label}: ${c.x.names?.[x] ?? number(x)}`, ...points.map((p) => `${p.seriesName}: ${number(p.value[1])}`)]);
  };
  return 290 + 24 * rows;
}

function gantt(c, option) {
  const boxes = c.boxes ?? [], rows = c.y.names?.length;
  if (rows) {
    option.yAxis = {
      ...axis({ label: c.y.label, min: -0.5, max: rows - 0.5 }, true), inverse: true, nameLocation: "start", splitLine: { show: false },
      axisTick: { show: false }, axisLabel: { color: ink, customValues: c.y.names.map((_, i) => i).filter((i) => rows <= 16 || i % 4 === 0) },
    };
  }
  option.xAxis.axisLabel.showMaxLabel = false;
  option.series = [{
    type: "custom", clip: true, progressive: 0, data: boxes.map((b) => b.at), encode: { x: [0, 1], y: [2, 3] },
    renderItem(params, api) {
      const [left, right, top, bottom] = boxes[params.dataIndex].at;
      const [x1, y1] = api.coord([left, top]), [x2, y2] = api.coord([right, bottom]);
      const shape = { x: x1, y: Math.min(y1, y2), width: Math.max(x2 - x1, 0.5), height: Math.abs(y2 - y1) };
      return { type: "rect", shape, style: { fill: c.series[0].colour, fillOpacity: boxes[params.dataIndex].faded ? 1 / 3 : 1, stroke: "#fff", lineWidth: Math.min(0.7, shape.width / 4, shape.height / 4) } };
    },
  }];
  option.toolbox = { right: 8, top: -4, itemSize: 13, feature: { dataZoom: { yAxisIndex: "none", filterMode: "none" } } };
  option.tooltip.formatter = (p) => {
    const b = boxes[p.dataIndex];
    return tip([`task ${b.name}`, `${c.x.label}: ${number(b.at[0])} to ${number(b.at[1])}`, `waited ${number(b.wait)} s`]);
  };
  return rows ? Math.max(180, Math.min(380, 80 + 34 * rows)) : 320;
}

function draw(c, into) {
  const option = {
    animation: false,
    textStyle: { fontFamily: getComputedStyle(into).fontFamily },
    grid: { left: 8, right: 32, top: 32, bottom: 30, containLabel: true },
    tooltip: { confine: true },
    xAxis: axis(c.x, false),
    yAxis: axis(c.y, true),
  };
  into.style.height = { bars, lines, points: lines, gantt }[c.kind](c, option, into.clientWidth) + "px";
  const chart = echarts.init(into, null, { renderer: "svg" });
  chart.setOption(option);
  return chart;
}

let drawn = [];

function show(scene) {
  drawn.forEach((chart) => chart.dispose());
  const all = document.getElementById("charts");
  all.replaceChildren();
  let heading, grid;
  const canvases = scenes[scene].map((i) => {
    const c = charts[i], figure = element("figure"), canvas = element("div");
    if (c.heading !== heading) {
      heading = c.heading;
      grid = Object.assign(element("div"), { className: "figures" });
      all.append(element("h2", heading), grid);
    }
    canvas.className = "chart";
    canvas.setAttribute("role", "img");
    canvas.setAttribute("aria-label", c.title);
    figure.append(element("h3", c.title), canvas, element("figcaption", c.caption));
    grid.append(figure);
    return canvas;
  });
  drawn = scenes[scene].map((i, n) => draw(charts[i], canvases[n]));
  document.querySelectorAll("[data-scene]").forEach((e) => { e.hidden = Number(e.dataset.scene) !== scene; });
}

const selector = document.getElementById("scene");
selector?.addEventListener("change", () => show(selector.selectedIndex));
new ResizeObserver(() => requestAnimationFrame(() => drawn.forEach((chart) => chart.resize()))).observe(document.body);
show(selector?.selectedIndex ?? 0);
