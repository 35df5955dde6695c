// Each chart can be saved from the page alone. A saved picture is always light, and keeps the zoom.

function download(fileName, blob) {
  const link = createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = fileName;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function fileNameOf(chart, extension) {
  const title = chart.kind === "gantt" ? `schedule ${chart.title}` : chart.title;
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["chart"];
  return `${words.join("-").slice(0, 80)}.${extension}`;
}

// Draws a chart anew, outside the page, and returns it as the text of an SVG file.
function standaloneSVG(chart, view) {
  const width = isWide(chart) ? 960 : 640;
  const { option, height } = chartOption(chart, { ...view, width, theme: lightTheme });
  const container = createElement("div");
  const instance = echarts.init(container, null, { renderer: "svg", width, height });
  instance.setOption({ ...option, backgroundColor: lightTheme.paper });
  const svg = container.querySelector("svg");
  svg.removeAttribute("style");
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  for (const [tag, text] of [["desc", chart.caption], ["title", chart.title]]) {
    const element = document.createElementNS(svg.namespaceURI, tag);
    element.textContent = text;
    svg.prepend(element);
  }
  // XML has no way to write most control characters.
  const text = new XMLSerializer().serializeToString(svg).replace(/[\u0000-\u0008\u000b-\u001f]/g, "?");
  instance.dispose();
  return { text, width };
}

function saveSVG(chart, view) {
  download(fileNameOf(chart, "svg"), new Blob([standaloneSVG(chart, view).text], { type: "image/svg+xml" }));
}

// Saves a picture that is given by its address, with the given width in pixels.
async function downloadAsPNG(fileName, address, width) {
  const image = new Image();
  image.src = address;
  await image.decode();
  const canvas = createElement("canvas");
  canvas.width = width;
  canvas.height = Math.round(width * image.naturalHeight / image.naturalWidth);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((blob) => download(fileName, blob));
}

function savePNG(chart, view) {
  const enlargement = 3;
  const { text, width } = standaloneSVG(chart, view);
  downloadAsPNG(fileNameOf(chart, "png"), `data:image/svg+xml,${encodeURIComponent(text)}`, enlargement * width);
}

// The figures that the scenario names are drawn already. The page holds each once, in the link that saves it.
for (const button of document.querySelectorAll("button[data-png]")) {
  const width = 2100;
  const figure = button.closest("figure");
  const address = figure.querySelector("a").href;
  figure.querySelector("img").src = address;
  button.addEventListener("click", () => downloadAsPNG(button.dataset.png, address, width));
}

function ganttRows(chart) {
  const unit = chart.x.label.replace("time", "");
  const header = [
    "task", "machine", `start${unit}`, `end${unit}`, chart.size, "wait (s)", "state", "workflow", "parents",
  ];
  const rows = (chart.boxes ?? []).map((box) => [
    box.name, chart.rows[box.row ?? 0], box.at[0], box.at[1], box.size, box.wait ?? 0,
    box.state ?? "completed", box.workflow ?? "", box.parents ?? "",
  ]);
  // A task that is drawn in several pieces has only one row.
  return [header, ...new Map(rows.map((row) => [JSON.stringify(row), row])).values()];
}

// Returns a chart's data as a table with a header. An interval has its two columns only if some point has one.
function dataRows(chart) {
  if (chart.kind === "gantt") {
    return ganttRows(chart);
  }
  const points = chart.series.flatMap((series) => series.x.map((x, i) => {
    const [xLow, xHigh, yLow, yHigh] = series.reach?.[i] ?? [];
    const name = chart.kind === "bars" ? chart.y.names[series.y[i]] : series.name;
    return { name, x: { value: x, low: xLow, high: xHigh }, y: { value: series.y[i], low: yLow, high: yHigh } };
  }));
  const columns = [{ title: "series", cell: (point) => point.name }];
  for (const coordinate of ["bars", "ranks"].includes(chart.kind) ? ["x"] : ["x", "y"]) {
    const { label, names } = chart[coordinate];
    const hasInterval = (point) => point[coordinate].high > point[coordinate].low;
    columns.push({ title: label, cell: (point) => names?.[point[coordinate].value] ?? point[coordinate].value });
    for (const end of points.some(hasInterval) ? ["low", "high"] : []) {
      const cell = (point) => (hasInterval(point) ? point[coordinate][end] : "");
      columns.push({ title: `${label}, 95% ${end}`, cell });
    }
  }
  return [columns.map((column) => column.title), ...points.map((point) => columns.map((column) => column.cell(point)))];
}

// Writes a cell of a CSV file. Text that a spreadsheet would take for a formula gets a leading apostrophe.
function csvCell(value) {
  if (typeof value === "number") {
    return String(value);
  }
  const text = /^\s*[=+\-@]|^[\t\r]/.test(value) ? `'${value}` : value;
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function saveCSV(chart) {
  const text = dataRows(chart).map((row) => `${row.map(csvCell).join(",")}\n`).join("");
  download(fileNameOf(chart, "csv"), new Blob([text], { type: "text/csv" }));
}
