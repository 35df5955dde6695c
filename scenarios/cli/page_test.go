package cli

import (
	"slices"
	"strings"
	"testing"
)

// chartTitlesScript picks each setting of the sweep in turn, and lists the titles of its charts.
// It puts "NOT DRAWN: " before the title of a chart that lacks a series, an axis title or an entry of its legend.
// It also opens a tooltip in each chart, so that an error in the tooltip's code reaches the console.
const chartTitlesScript = `settings.flatMap((setting) => {
	choose("setting", setting.id);
	followAddress();
	return [...figures.values()].map(({ chart, container }) => {
		const svg = container.querySelector("svg");
		const hasShape = (path) => path.getAttribute("d") && !path.getAttribute("d").includes("NaN");
		const hasMarks = ({ colour }) => {
			const paths = svg.querySelectorAll("path[fill='" + colour + "'], path[stroke='" + colour + "']");
			return [...paths].some(hasShape);
		};
		const legend = chart.kind === "gantt" ? [] : chart.series.map((series) => series.name);
		const texts = [chart.x.label, chart.y.label, ...legend];
		container.dispatchEvent(new KeyboardEvent("keydown", { key: "." }));
		const isDrawn = svg && chart.series.every(hasMarks) && texts.every((text) => svg.textContent.includes(text));
		return isDrawn && container.querySelector(".tooltip") ? chart.title : "NOT DRAWN: " + chart.title;
	});
})`

func expectChartsDrawn(t *testing.T, b *browser) {
	titles := strings.Join(b.evaluate(chartTitlesScript), "\n")
	if strings.Contains(titles, "NOT DRAWN") {
		t.Errorf("not every chart is drawn:\n%s", titles)
	}
	for _, want := range []string{
		"Mean response\n", "Mean response against " + awkwardLabels[0],
		"Mean wait against ", "Energy against mean response",
		"Distribution", "Utilization over", "Queue over", "Power over",
		"\n=1+1\n", // A Gantt chart has the label of its scheduler as its title.
	} {
		if strings.Count(titles, want) < 2 {
			t.Errorf("the two settings do not both have a chart %q:\n%s", want, titles)
		}
	}
}

func expectNamesShownAsText(t *testing.T, b *browser) {
	cells := b.evaluate(`[...document.querySelectorAll("td, h1")].map((element) => element.textContent)`)
	for _, name := range append(slices.Clone(awkwardLabels), awkwardName) {
		if !slices.Contains(cells, name) {
			t.Errorf("no cell or heading has the text %s", name)
		}
	}
	injected := b.evaluate(`[...document.querySelectorAll("img, figure b")].map((element) => element.outerHTML)`)
	if len(injected) > 0 {
		t.Errorf("names have become the elements %q", injected)
	}
}

func TestTheReportWorksOfflineInABrowser(t *testing.T) {
	b := openReport(t, runAwkwardStudy(t))
	expectChartsDrawn(t, b)
	expectNamesShownAsText(t, b)
}

// overlappingNamesScript lists the names beside bars that reach into the name below them.
const overlappingNamesScript = `[...document.querySelectorAll("figure.bars, figure.stacks")].flatMap((figure) => {
	const names = [...figure.querySelectorAll("text[text-anchor=end]")];
	const middle = (text) => text.getBoundingClientRect().top + text.getBoundingClientRect().height / 2;
	const crowded = (text, i) => i > 0 && middle(text) - middle(names[i - 1]) < 12;
	return names.length === 0 ? ["no names"] : names.filter(crowded).map((text) => text.textContent);
})`

func TestLongNamesOfBarsDoNotOverlapInABrowser(t *testing.T) {
	dir := newWorkDir(t, `
		replications = 2
		hosts = [{ gpus = 2, cores = 2 }]
		workload = { count = 9, gpus = 1, runtime = { exponential = 9 } }
		policies.scheduler = ["fcfs", { use = "sjf", label = "the shortest job first, without any backfilling" }]
		cases = [{ label = "usual" }, { label = "a slow network, noisy run times, and half of the hosts away" }]`)
	dir.virga("run", "s.toml")
	b := openReport(t, dir)
	if overlapping := b.evaluate(overlappingNamesScript); len(overlapping) > 0 {
		t.Errorf("these lines overlap others: %q", overlapping)
	}
	b.expect("a baseline in the same case is named without the case",
		`charts.some((chart) => chart.y.names?.includes("`+
			`the shortest job first, without any backfilling (usual) against fcfs"))`)
	b.expect("the saved schedule counts GPUs",
		`dataRows(charts.find((chart) => chart.kind === "gantt"))[0].includes("GPUs")`)
}
