// Gives horizontal bars their two vertical axes: their names on the left, and a text for each on the right.
// It returns the height of the bars and of the axis below them. The bars are far enough apart for the longest name.
function addBarAxes(chart, option, texts, { theme, width }) {
  const heightOfAxis = 56;
  const lineHeight = 13;
  const gapBetweenNames = 6;
  const mostLines = 6;
  const mostForNames = Math.min(230, 0.36 * width);
  const names = chart.y.names.map((name) => wrapText(name, mostForNames, mostLines));
  const heightPerBar = Math.max(2, ...names.map((lines) => lines.length)) * lineHeight + gapBetweenNames;
  const namesOnTheLeft = {
    ...option.yAxis,
    inverse: true,
    axisLine: { onZero: true, lineStyle: { color: theme.axis } },
    axisTick: { show: false },
    axisLabel: { color: theme.text, interval: 0, lineHeight, formatter: (_, bar) => names[bar].join("\n") },
  };
  const textsOnTheRight = {
    type: "category",
    data: texts,
    inverse: true,
    axisLine: { show: false },
    axisTick: { show: false },
    axisLabel: { color: theme.text, interval: 0 },
  };
  option.xAxis = { ...option.xAxis, scale: false, splitNumber: width < 450 ? 3 : 5 };
  option.yAxis = [namesOnTheLeft, textsOnTheRight];
  return heightOfAxis + heightPerBar * names.length;
}

// Completes the ECharts option of a bar chart, and returns the chart's height.
function configureBars(chart, option, { theme, width }) {
  const bars = {
    type: "bar",
    barCategoryGap: "30%",
    data: chart.series.map((bar) => ({ value: [bar.x[0], bar.y[0]], itemStyle: { color: colourOf(bar, theme) } })),
    encode: { x: 0, y: 1 },
  };
  const height = addBarAxes(chart, option, chart.series.map((bar) => bar.text), { theme, width });
  option.grid = { ...option.grid, top: 8, right: 8 };
  option.series = [bars, ...chart.series.map((bar) => whiskerSeries(bar, theme.text))];
  option.tooltip.formatter = ({ dataIndex }) => {
    const bar = chart.series[dataIndex];
    const [low, high] = bar.reach[0];
    return createTooltip([chart.y.names[dataIndex], `${chart.x.label}: ${formatWithInterval(bar.x[0], low, high)}`]);
  };
  return height;
}
