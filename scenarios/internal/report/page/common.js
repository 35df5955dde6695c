"use strict";
// The scripts of this folder are joined into one, in the order that html.go gives. They draw the charts that the page
// describes in JSON, and chart.go says what the fields of a chart mean. All lengths are in pixels.
// A user's text reaches the page only as text nodes and SVG text, never as markup.

// chartsBySetting has the indexes of each setting's charts. The page shows the first charts without being asked, and
// usual counts those.
const { charts, usual, chartsBySetting, settings, metrics } = JSON.parse(document.getElementById("data").textContent);

const fontFamily = "Helvetica, Arial, sans-serif";

// These agree with the colours in style.css. A theme replaces those colours of series that would not show on it.
const lightTheme = {
  text: "#1d2329",
  axis: "#59636e",
  grid: "#eceff2",
  faint: "#d5dae0",
  paper: "#fff",
  replace: { "#F0E442": "#c4b500" },
};
const darkTheme = {
  text: "#e4e8ec",
  axis: "#9aa5b1",
  grid: "#272e36",
  faint: "#3c454f",
  paper: "#14181d",
  replace: { "#000000": "#ffffff", "#444444": "#b5b5b5", "#0072B2": "#2e96d6" },
};

function colourOf(series, theme) {
  return theme.replace[series.colour] ?? series.colour;
}

function formatNumber(value) {
  return value.toLocaleString("en-US", { maximumSignificantDigits: 5 });
}

// A time needs more digits, because a short stretch may lie late in a long run.
function formatTime(value) {
  return value.toLocaleString("en-US", { maximumSignificantDigits: 12 });
}

function createElement(tag, text, className) {
  const element = document.createElement(tag);
  element.textContent = text ?? "";
  if (className) {
    element.className = className;
  }
  return element;
}

function createButton(text, label, action) {
  const button = createElement("button", text);
  button.type = "button";
  button.title = label;
  button.setAttribute("aria-label", label);
  button.addEventListener("click", action);
  return button;
}

function createTooltip(lines) {
  return createElement("div", lines.join("\n"), "tooltip");
}

const textRuler = document.createElement("canvas").getContext("2d");
textRuler.font = `12px ${fontFamily}`;

function textWidth(text) {
  return textRuler.measureText(text).width;
}

// Breaks a text into lines of a width, after spaces and hyphens, and within a word only if that is too long.
// If there are too many lines, it leaves out some before the last, since long names often differ only at their ends.
function wrapText(text, width, mostLines) {
  const fits = (line) => textWidth(line.trimEnd()) <= width;
  const words = text.replaceAll("\n", " ").split(/(?<=[ -])/);
  const lines = [""];
  for (const piece of words.flatMap((word) => (fits(word) ? [word] : [...word]))) {
    if (!fits(lines.at(-1) + piece)) {
      lines.push("");
    }
    lines[lines.length - 1] += piece;
  }
  const kept = lines.length > mostLines ? [...lines.slice(0, mostLines - 2), "…", lines.at(-1)] : lines;
  return kept.map((line) => line.trimEnd());
}

// Returns the ECharts option for an axis, whose direction is "horizontal" or "vertical".
function axisOption(axis, direction, theme) {
  const isVertical = direction === "vertical";
  const common = {
    name: axis.label,
    nameLocation: isVertical ? "end" : "middle",
    nameGap: isVertical ? 12 : 28,
    nameTextStyle: { color: theme.text, fontSize: 13, align: isVertical ? "left" : "center" },
    axisLine: { show: true, onZero: false, lineStyle: { color: theme.axis } },
    splitLine: { lineStyle: { color: theme.grid } },
  };
  if (axis.names) {
    return {
      ...common,
      type: "category",
      data: axis.names,
      axisTick: { alignWithLabel: true },
      axisLabel: { color: theme.text, width: 190, overflow: "truncate" },
    };
  }
  return {
    ...common,
    type: axis.log ? "log" : "value",
    min: axis.min,
    max: axis.max,
    scale: true,
    axisLabel: {
      color: theme.text,
      formatter: axis.seconds ? formatTime : formatNumber,
      hideOverlap: true,
      backgroundColor: "transparent", // Only a label with a background counts its padding.
      padding: isVertical ? 0 : [0, 2], // Labels that almost touch would read as one number.
    },
  };
}

// Limits the option of a time axis to a range of seconds. Its ends are not round numbers, so they get no labels.
function limitTimeAxis(option, axis, range) {
  option.min = range.from / axis.seconds;
  option.max = range.to / axis.seconds;
  option.axisLabel.showMinLabel = range.from === 0;
  option.axisLabel.showMaxLabel = false;
}

// A series in a higher layer is drawn over a series in a lower layer.
const layers = { guide: 1, whiskers: 5, data: 6, marks: 7 };

// Returns the shapes of a line with a cap across each end. A cap reaches by halfCap to both sides.
function cappedLine(from, to, halfCap, colour) {
  const line = ([x1, y1], [x2, y2]) => ({
    type: "line",
    shape: { x1, y1, x2, y2 },
    style: { stroke: colour, lineWidth: 1.2 },
  });
  const cap = ([x, y]) => line([x - halfCap.x, y - halfCap.y], [x + halfCap.x, y + halfCap.y]);
  return [line(from, to), cap(from), cap(to)];
}

// Returns an ECharts series that draws the 95% intervals of a series's points.
function whiskerSeries(series, colour) {
  const capRadius = 4;
  // The data includes the ends of the intervals, so that the axes make room for them.
  const dimensions = ["x", "y", "xLow", "xHigh", "yLow", "yHigh"];
  const data = series.x.map((x, i) => [x, series.y[i], ...series.reach[i]]);
  const encode = { x: ["x", "xLow", "xHigh"], y: ["y", "yLow", "yHigh"] };

  function renderItem(params, api) {
    const [x, y, xLow, xHigh, yLow, yHigh] = data[params.dataIndex];
    const children = [];
    if (xHigh > xLow) {
      children.push(...cappedLine(api.coord([xLow, y]), api.coord([xHigh, y]), { x: 0, y: capRadius }, colour));
    }
    if (yHigh > yLow) {
      children.push(...cappedLine(api.coord([x, yLow]), api.coord([x, yHigh]), { x: capRadius, y: 0 }, colour));
    }
    return { type: "group", children };
  }

  return {
    type: "custom",
    name: series.name,
    dimensions,
    data,
    encode,
    renderItem,
    silent: true,
    clip: true,
    z: layers.whiskers,
  };
}

// Writes a value with its interval, if it has one.
function formatWithInterval(value, low, high) {
  const interval = high > low ? ` (95% interval ${formatNumber(low)} to ${formatNumber(high)})` : "";
  return formatNumber(value) + interval;
}
