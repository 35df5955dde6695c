package trace

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/internal/text"
)

// A Series is a signal from a CSV file.
type Series struct {
	*workloads.Signal
	SHA256   string
	Warnings []string
}

// A Quantity is what a series holds, for a kWh.
type Quantity string

// Prices may be negative.
const (
	Price  Quantity = "price"
	Carbon Quantity = "carbon" // in grams
)

func findTime(header []string) text.Column {
	return text.Find(header, "datetime", "date_time", "datetime_utc", "timestamp", "time_utc", "point_time", "from", "start", "time", "time_s", "hour", "date")
}

// OpenSeries reads a file with a column of times or dates, and one of values, which need not be named if only one could be meant.
// Its first row is time 0, and its last lasts as long as the one before or, if all are times of day, until that comes round again.
func OpenSeries(path string, of Quantity, column string) (*Series, error) {
	f, err := text.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	layout, ok := f.FindRow(func(cells []string) bool { return findTime(cells) != text.Absent && text.Filled(cells) > 1 })
	if !ok {
		return nil, fmt.Errorf("%s:1: there is no header with a column of times; add one, like time,%s", path, of)
	}
	rows, s := f.Table(layout), new(Series)
	clock, day := findTime(rows.Header), text.Absent
	if name, _ := text.Heading(rows.Header[clock]); name == "time" {
		day = rows.Column("date")
	}
	value := valueColumn(rows, of, column, clock, day)
	if f.Err() != nil {
		return nil, f.Err()
	}
	factor, when, values, empty := of.factor(rows.Header[value]), moments{rows: rows, column: clock}, []float64(nil), 0
	for rows.Next() {
		v, ok := rows.Float(value)
		switch {
		case isTotals(rows):
			continue
		case !ok && values == nil:
			rows.Fail("the first row has no value; fill it in, or remove the row")
		case !ok:
			v, empty = values[len(values)-1], empty+1
		case v < 0 && of == Carbon || math.Abs(v*factor) > 1e12:
			rows.FailCell(value, "is out of range")
		}
		values = append(values, v)
		when.add(strings.TrimSpace(rows.Text(day) + " " + rows.Text(clock)))
	}
	if len(values) < 2 {
		rows.FailFile("needs at least two rows; give a value that never changes as a plain number")
	}
	times := when.times()
	if s.SHA256 = f.SHA256(); f.Err() != nil {
		return nil, f.Err()
	}
	if empty > 0 {
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s: %d rows have no value, and keep the one before", path, empty))
	}
	for i := range values {
		values[i] *= factor
	}
	last := len(times) - 1
	period := times[last].Add(times[last] - times[last-1])
	if when.ofDay() && times[last] < engine.Day {
		period = engine.Day
	} else if period < engine.Time(len(times))*engine.Minute {
		s.Warnings = append(s.Warnings, fmt.Sprintf(`%s: the series repeats after %v; if its times are not seconds, say so in the heading, like "time (h)"`, path, period))
	}
	if s.Signal, err = workloads.NewSignal(times, values, period); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

func valueColumn(rows *text.Table, of Quantity, wanted string, taken ...text.Column) text.Column {
	var all, likely []text.Column
	words := regexp.MustCompile(map[Quantity]string{Price: "price|cost|tariff|value", Carbon: "carbon|intensity|co2|value|^k?g_[km]wh"}[of])
	shares := regexp.MustCompile(`(?i)percent|share|%`)
	for i, heading := range rows.Header {
		if c := text.Column(i); heading != "" && !slices.Contains(taken, c) {
			name, _ := text.Heading(heading)
			if all = append(all, c); wanted == "" && words.MatchString(name) && !shares.MatchString(heading) || wanted != "" && (strings.EqualFold(heading, wanted) || strings.EqualFold(name, wanted)) {
				likely = append(likely, c)
			}
		}
	}
	if len(all) == 1 && wanted == "" {
		likely = all
	}
	if len(likely) != 1 {
		rows.Fail(`which column holds the %s? Give one of %.300s, like column = "NAME"`, of, strings.Join(rows.Header, ", "))
		return text.Absent
	}
	return likely[0]
}

// factor goes by the unit in a heading, such as EUR/MWh or kgCO2/kWh.
func (of Quantity) factor(heading string) float64 {
	heading, factor := strings.ToLower(heading), 1.0
	if strings.Contains(heading, "mwh") {
		factor = 1e-3
	}
	if mass := regexp.MustCompile(`(?:^|[^a-z])(kg|lb|t)(?:s|ons?|onnes?)?[ _]?(?:co|/|per|mwh|kwh|[)\]]|$)`).FindStringSubmatch(heading); mass != nil && of == Carbon {
		factor *= map[string]float64{"kg": 1e3, "lb": 453.59237, "t": 1e6}[mass[1]]
	}
	return factor
}

// moments gathers a column of times, since only the whole of it shows whether the day or the month comes first.
type moments struct {
	rows   *text.Table
	column text.Column
	cells  []string
	lines  []int
}

func (m *moments) add(cell string) {
	m.cells, m.lines = append(m.cells, cell), append(m.lines, m.rows.Line)
}

func (m *moments) ofDay() bool {
	_, ok := parseClock(m.cells[0], 3600)
	return ok
}

func (m *moments) times() []engine.Time {
	dayFirst, monthFirst := m.read(text.Calendar{}), m.read(text.Calendar{MonthFirst: true})
	if len(monthFirst) > len(dayFirst) {
		dayFirst = monthFirst
	} else if len(monthFirst) == len(m.cells) && !slices.Equal(dayFirst, monthFirst) {
		m.rows.FailFile("the dates could have the day or the month first; write them like 2025-03-04")
	}
	if bad := len(dayFirst); bad < len(m.cells) {
		m.rows.Line = m.lines[bad]
		m.rows.Fail("%.40q is not a time after the row before; write seconds or dates like 2025-03-04 13:00, in rising order and in one zone", m.cells[bad])
	}
	return dayFirst
}

// read gives the times since the first, for as long as they can be read and rise.
func (m *moments) read(calendar text.Calendar) (times []engine.Time) {
	name, unitName := text.Heading(m.rows.Header[m.column])
	unit, ok := engine.ParseUnit(cmp.Or(unitName, name))
	if !ok {
		unit = engine.Second
	}
	var first float64
	for i, cell := range m.cells {
		seconds, ok := parseClock(cell, 3600)
		if day, err := time.Parse("20060102", cell); err == nil && day.Year() >= 1990 && day.Year() <= 2100 && unitName == "" && (i == 0 || first > 6e8) {
			seconds, ok = float64(day.Unix()), true
		} else if n, err := parseNumber([]byte(m.rows.PlainNumber(cell))); err == nil {
			if i == 0 && n > 1e11 && unitName == "" {
				unit = engine.Millisecond // since 1970
			}
			if i == 0 && n > 25_000 && n < 75_000 && unitName == "" && name != "time_s" && (strings.Contains(name, "date") || n != math.Trunc(n)) {
				unit = engine.Day // a spreadsheet's serial dates
			}
			if seconds, ok = n*unit.Seconds(), true; unit == engine.Day {
				seconds = math.Round(seconds)
			}
		} else if date, isDate := calendar.Instant(cell); !ok && isDate {
			seconds, ok = float64(date.UnixMilli())/1000, true
		}
		if i == 0 {
			first = seconds
		}
		if !ok || !(seconds >= first) || engine.Seconds(seconds-first) == engine.Horizon || i > 0 && engine.Seconds(seconds-first) <= times[i-1] {
			break
		}
		times = append(times, engine.Seconds(seconds-first))
	}
	return times
}
