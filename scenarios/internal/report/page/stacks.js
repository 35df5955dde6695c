// Completes the ECharts option of a chart whose bars are made of parts, and returns the chart's height.
function configureStacks(chart, option, view) {
  const { theme } = view;
  const totals = chart.y.names.map((_, bar) => chart.series.reduce((sum, part) => sum + part.x[bar], 0));
  const legendHeight = addLegend(chart, option, view);
  option.legend.data = chart.series.map((part) => part.name);
  option.legend.selectedMode = false; // Without one of its parts, a bar would not reach its total.
  const texts = totals.map((total) => total.toLocaleString("en-US", { maximumSignificantDigits: 4 }));
  const height = addBarAxes(chart, option, texts, view);
  option.grid = { ...option.grid, top: 8, right: 8, bottom: 30 + legendHeight };
  option.series = chart.series.map((part) => ({
    type: "bar",
    name: part.name,
    stack: "whole",
    barCategoryGap: "30%",
    itemStyle: { color: colourOf(part, theme) },
    data: part.x.map((x, bar) => [x, bar]),
    encode: { x: 0, y: 1 },
  }));
  option.tooltip.formatter = ({ dataIndex }) => {
    const parts = chart.series.filter((part) => part.x[dataIndex] > 0);
    return createTooltip([
      chart.y.names[dataIndex],
      `${chart.x.label}: ${formatNumber(totals[dataIndex])}`,
      ...parts.map((part) => `${part.name}: ${formatNumber(part.x[dataIndex])}`),
    ]);
  };
  return height + legendHeight;
}
