// A critical-difference diagram has its axis at the top, and a bent line from each mean rank to a name. The better half
// of the names is on the left, and the rest is on the right. If the names are too long for that, all are on the left.

const rankDiagram = { axisY: 70, roomForRank: 38, nameGap: 5, joinSpacing: 8, lineHeight: 13, mostLines: 5 };

// Decides where the parts of a diagram go.
function layOutRanks(chart, width) {
  const { axisY, roomForRank, nameGap, joinSpacing, lineHeight, mostLines } = rankDiagram;
  const widths = chart.series.map((series) => textWidth(series.name) + 1);
  const widest = Math.max(...widths);
  const onLeft = widest <= 0.21 * width ? Math.ceil(widths.length / 2) : widths.length;
  const nameWidth = Math.min(widest, 0.42 * width);
  const roomFor = (some) => (some.length > 0 ? Math.min(nameWidth, Math.max(...some)) + nameGap + roomForRank : 12);
  const left = roomFor(widths.slice(0, onLeft));
  const right = width - roomFor(widths.slice(onLeft));
  // The scale has room for the critical difference, even if that is longer than the axis.
  const perRank = (right - left) / Math.max(widths.length - 1, chart.critical);
  const names = chart.series.map((series) => wrapText(series.name, nameWidth, mostLines));
  const rowHeight = Math.max(...names.map((lines) => lines.length)) * lineHeight + 9;
  const rowsTop = axisY + ((chart.joined ?? []).length + 2) * joinSpacing;
  const x = (rank) => left + (rank - 1) * perRank;
  return { onLeft, names, left, right, perRank, rowHeight, rowsTop, x };
}

function rankText(text, x, y, align, theme, more) {
  const style = { text, x, y, align, verticalAlign: "middle", fill: theme.text, font: `12px ${fontFamily}`, ...more };
  return { type: "text", style };
}

function rankLine(points, colour, lineWidth) {
  return { type: "polyline", shape: { points }, style: { stroke: colour, lineWidth, fill: "none" } };
}

// Returns the shapes of the axis, of the critical difference, and of the thick lines that join ranks.
function rankFrame(chart, { left, right, perRank, x }, theme) {
  const { axisY, joinSpacing } = rankDiagram;
  const worst = chart.series.length;
  const shapes = [
    rankText(`CD = ${chart.critical.toFixed(2)}`, left, 11, "left", theme),
    ...cappedLine([left, 24], [x(1 + chart.critical), 24], { x: 0, y: 4 }, theme.text),
    rankText(chart.x.label, (left + right) / 2, axisY - 30, "center", theme),
    rankLine([[left, axisY], [x(worst), axisY]], theme.axis, 1),
  ];
  const step = Math.ceil((textWidth(String(worst)) + 4) / perRank);
  for (let rank = 1; rank <= worst; rank++) {
    shapes.push(rankLine([[x(rank), axisY], [x(rank), axisY - 5]], theme.axis, 1));
    if ((rank - 1) % step === 0) {
      shapes.push(rankText(String(rank), x(rank), axisY - 13, "center", theme));
    }
  }
  (chart.joined ?? []).forEach((ends, i) => {
    const [from, to] = ends.map((end) => x(chart.series[end].x[0]));
    const y = axisY + (i + 1.5) * joinSpacing;
    shapes.push(rankLine([[from - 4, y], [to + 4, y]], theme.text, 3.5));
  });
  return shapes;
}

// Returns the shapes of one series. On each side, the outermost rank has the highest row, so that no two lines cross.
function rankRival(chart, i, { onLeft, names, left, right, rowHeight, rowsTop, x }, theme) {
  const { axisY, roomForRank, nameGap, lineHeight } = rankDiagram;
  const series = chart.series[i];
  const colour = colourOf(series, theme);
  const side = i < onLeft
    ? { row: i, end: left - roomForRank, sign: -1, outward: "right", inward: "left" }
    : { row: chart.series.length - 1 - i, end: right + roomForRank, sign: 1, outward: "left", inward: "right" };
  const at = x(series.x[0]);
  const y = rowsTop + (side.row + 0.5) * rowHeight;
  return [
    rankLine([[at, axisY], [at, y], [side.end, y]], colour, 1.5),
    { type: "circle", shape: { cx: at, cy: axisY, r: 3.5 }, style: { fill: colour } },
    rankText(series.text, side.end, y - 8, side.inward, theme),
    rankText(names[i].join("\n"), side.end + side.sign * nameGap, y, side.outward, theme, { lineHeight }),
  ];
}

// Completes the ECharts option of a critical-difference diagram, and returns its height.
function configureRanks(chart, option, { theme, width }) {
  const layout = layOutRanks(chart, width);
  const drawn = (data, shapesOf) => ({
    type: "custom",
    coordinateSystem: "none",
    data,
    renderItem: ({ dataIndex }) => ({ type: "group", children: shapesOf(dataIndex) }),
  });
  option.xAxis = [];
  option.yAxis = [];
  option.series = [
    drawn(chart.series.map((series) => series.x[0]), (i) => rankRival(chart, i, layout, theme)),
    { ...drawn([0], () => rankFrame(chart, layout, theme)), silent: true, z: layers.marks },
  ];
  option.tooltip.formatter = ({ dataIndex }) => {
    const series = chart.series[dataIndex];
    return createTooltip([series.name, `${chart.x.label}: ${formatNumber(series.x[0])}`]);
  };
  return layout.rowsTop + layout.onLeft * layout.rowHeight + 4;
}
