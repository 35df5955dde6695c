package cli

import (
	"context"
	"encoding/csv"
	"encoding/xml"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/virga/virga/scenarios/internal/testenv"
)

var awkwardLabels = []string{"</script><b>", "=1+1", "a_b & 5%", `../{x|y}\$(é)`}

func awkwardStudy(t *testing.T) desk {
	var members []string
	for i, label := range awkwardLabels {
		members = append(members, fmt.Sprintf("{ use = %q, label = '%s' }", []string{"fcfs", "sjf", "mct", "olb"}[i], label))
	}
	d := newDesk(t, "name = '../<img src=x>'\n"+strings.Replace(sweep, `"fcfs", "easy", "mct"`, strings.Join(members, ", "), 1))
	d.virga("run", "s.toml", "--set", "workload.count=300", "--set", "replications=3", "--set", "sweep.workload.cores=[1]", "--figures")
	return d
}

func TestLabelsStayText(t *testing.T) {
	d := awkwardStudy(t)
	const out = "results/img-src-x"
	for _, path := range slices.Concat(d.glob(out+"/runs/*"), d.glob(out+"/figures/*")) {
		if !regexp.MustCompile(`^[\pL\d_][\pL\d_.-]*$`).MatchString(filepath.Base(path)) {
			t.Errorf("a file is called %s", filepath.Base(path))
		}
	}
	rows, err := csv.NewReader(strings.NewReader(d.read(out, "summary.csv"))).ReadAll()
	var labels []string
	for _, row := range rows {
		labels = append(labels, row[0])
	}
	if want := []string{"label", "</script><b>", "'=1+1", "a_b & 5%", awkwardLabels[3]}; err != nil || !slices.Equal(slices.Compact(labels)[:5], want) {
		t.Errorf("the CSV has %q (%v)", labels[:5], err)
	}
	for file, texts := range map[string][]string{
		"summary.tex": {`& \textless{}/script\textgreater{}\textless{}b\textgreater{} &`, `& a\_b \& 5\% &`, `& ../\{x\textbar{}y\}\textbackslash{}\$(é) &`},
		"summary.md":  {`| \</script\>\<b\> |`, `| a\_b \& 5% |`, `| ../{x\|y}\\\$(é) |`},
	} {
		for _, text := range texts {
			if !strings.Contains(d.read(out, file), text) {
				t.Errorf("%s lacks %s", file, text)
			}
		}
	}
	var drawn []string
	for svg := xml.NewDecoder(strings.NewReader(d.read(out, "figures", "pareto-1.svg"))); ; {
		token, err := svg.Token()
		if text, ok := token.(xml.CharData); ok {
			drawn = append(drawn, string(text))
		} else if err == io.EOF {
			break
		} else if err != nil {
			t.Fatal(err)
		}
	}
	script := d.virga("submit", "s.toml", "--dry-run", "--out", "it's $HOME")
	for _, label := range awkwardLabels {
		if !slices.Contains(drawn, label) || strings.Contains(script, label) {
			t.Errorf("%s is not in the figure, or is in the job script", label)
		}
	}
	if !strings.Contains(script, `it'"'"'s $HOME' --shard`) || !strings.Contains(script, "--job-name=virga-img-src-x-run ") || d.glob("it*") != nil {
		t.Errorf("the dry run wrote something, or its script is not quoted: %s", script)
	}
}

// drawnCharts gives, for each setting, each chart's title if it has coloured marks and its axis titles, and else what is wrong.
const drawnCharts = `scenes.flatMap((indexes, scene) => {
	selector.selectedIndex = scene;
	selector.dispatchEvent(new Event("change"));
	const figures = document.querySelectorAll("figure");
	return indexes.map((index, i) => {
		const c = charts[index], svg = figures[i]?.querySelector("svg");
		const marked = (s) => [...svg.querySelectorAll("path[fill='" + s.colour + "'], path[stroke='" + s.colour + "']")].some((p) => p.getAttribute("d") && !p.getAttribute("d").includes("NaN"));
		const texts = [c.x.label, c.y.label, ...(c.kind === "gantt" ? [] : c.series.map((s) => s.name))];
		drawn[i].dispatchAction({ type: "showTip", seriesIndex: 0, dataIndex: 0 });
		return (svg && c.series.every(marked) && texts.every((text) => svg.textContent.includes(text)) ? "" : "NOT DRAWN: ") + c.title;
	});
})`

func TestTheReportWorksOfflineInABrowser(t *testing.T) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	page := "file://" + filepath.ToSlash(awkwardStudy(t).glob("results/*/report.html")[0])
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	defer cancel()
	ctx, cancel = chromedp.NewContext(ctx)
	defer cancel()

	var mutex sync.Mutex
	var events []string
	err := chromedp.Listen(ctx, func(event any) {
		mutex.Lock()
		defer mutex.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			if !strings.HasPrefix(e.Request.URL, "data:") {
				events = append(events, e.Request.URL)
			}
		case *runtime.EventConsoleAPICalled:
			events = append(events, fmt.Sprintf("console: %s", e.Args[0].Value))
		case *runtime.EventExceptionThrown:
			events = append(events, e.ExceptionDetails.Text)
		case *log.EventEntryAdded:
			events = append(events, e.Entry.Text)
		}
	})
	if err == nil {
		err = chromedp.Do(ctx, chromedp.Navigate(page))
	}
	if err != nil {
		t.Fatal(err)
	}
	evaluate := func(script string) []string {
		texts, err := chromedp.Run(ctx, chromedp.Evaluate[[]string](script))
		if err != nil {
			t.Fatal(err)
		}
		return texts
	}
	titles := strings.Join(evaluate(drawnCharts), "\n")
	for _, want := range []string{"Mean response\n", "against the baseline", "against workload.load", "Energy against mean response", "Distribution", "Utilization over", "Queue over", "Power over", "\n=1+1\n"} {
		if strings.Count(titles, want) < 2 || strings.Contains(titles, "NOT DRAWN") {
			t.Fatalf("want %q at both settings, and every chart drawn:\n%s", want, titles)
		}
	}
	cells := evaluate(`[...document.querySelectorAll("td, h1, img, figure b")].map((e) => e.matches("td, h1") ? e.textContent : "markup")`)
	for _, label := range append(awkwardLabels, "../<img src=x>") {
		if !slices.Contains(cells, label) || slices.Contains(cells, "markup") {
			t.Errorf("%s did not stay text", label)
		}
	}
	evaluate(`console.error("last"), []`) // shows that the listener hears, and that nothing is still on its way
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		mutex.Lock()
		heard := slices.Clone(events)
		mutex.Unlock()
		if want := []string{page, `console: "last"`}; slices.Equal(heard, want) {
			t.Logf("%d charts drawn", strings.Count(titles, "\n")+1)
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("the page caused %q, want only %q", heard, want)
		}
	}
}
