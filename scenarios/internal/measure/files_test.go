package measure_test

import (
	"math"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/virga/virga/scenarios/internal/measure"
	"github.com/virga/virga/scenarios/internal/scenariotest"
)

// withThreeStates gives a scenario in which one task completes, one is too wide, and one is still running at the end.
// The name of the last looks like a spreadsheet's formula. The host draws 100 W while it is busy, and none otherwise.
func withThreeStates(t *testing.T) *scenariotest.Scenario {
	s := scenariotest.New(t, `
		until = 20
		hosts = [{ name = "node", power = { idle = 0, peak = 100 } }]
		workload.trace = "tasks.csv"`)
	return s.WithFile("tasks.csv", "id,arrival,runtime,cores,user,priority",
		"short,0,5,1,ana,9", "wide,6,5,2,,0", "=long,10,99,1,=bo,2")
}

func TestBothFormatsOfTheTaskFileAreReadBackAlike(t *testing.T) {
	want := []measure.PlainRow{
		{
			ID: "short", Source: "workload", Arrival: 0, Ready: new(0.0), Start: new(0.0), Finish: new(5.0),
			Cores: 1, Machine: "0", State: "completed", Joules: new(500.0), User: "ana", Priority: 9,
		},
		{ID: "wide", Source: "workload", Arrival: 6, Ready: new(6.0), Cores: 2, State: "rejected", Joules: new(0.0)},
		{
			ID: "=long", Source: "workload", Arrival: 10, Ready: new(10.0), Start: new(10.0),
			Cores: 1, Machine: "0", State: "unfinished", Joules: new(1000.0), User: "=bo", Priority: 2,
		},
	}
	for _, format := range []string{"csv", "parquet"} {
		var rows []measure.PlainRow
		for _, row := range scenariotest.ReadTasks(t, withThreeStates(t).Run("output.tasks="+format).RunFolder()) {
			rows = append(rows, row.PlainRow)
		}
		for i := range rows {
			// The wording of a reason is the cluster's, so only its presence is checked.
			if hasReason := rows[i].Reason != ""; hasReason == (rows[i].State == "completed") {
				t.Errorf("in %s, a task that is %s has the reason %q", format, rows[i].State, rows[i].Reason)
			}
			rows[i].Reason = ""
			*rows[i].Joules = math.Round(*rows[i].Joules)
		}
		if !reflect.DeepEqual(rows, want) {
			t.Errorf("in %s the rows are %+v, want %+v", format, rows, want)
		}
	}
}

func TestATaskFileWithoutUsersAndPrioritiesIsStillRead(t *testing.T) {
	type earlierRow struct {
		ID string `parquet:"id"`
	}
	parquetFolder := t.TempDir()
	if err := parquet.WriteFile(filepath.Join(parquetFolder, "tasks.parquet"), []earlierRow{{"a"}}); err != nil {
		t.Fatal(err)
	}
	csvFolder := scenariotest.New(t, "").WithFile("tasks.csv", "id", "a").Path("")
	for _, folder := range []string{csvFolder, parquetFolder} {
		want := []measure.TaskRow{{PlainRow: measure.PlainRow{ID: "a"}}}
		if rows := scenariotest.ReadTasks(t, folder); !reflect.DeepEqual(rows, want) {
			t.Errorf("the rows are %+v, want only the task a", rows)
		}
	}
}

func TestReadingALongTaskFileStopsWhenAsked(t *testing.T) {
	s := scenariotest.New(t, "hosts = [{}]\nworkload = { count = 2500, runtime = 1 }")
	for _, format := range []string{"csv", "parquet"} {
		folder := s.Run("output.tasks=" + format).RunFolder()
		if rows := scenariotest.ReadTasks(t, folder); len(rows) != 2500 || *rows[2499].Finish != 2500 {
			t.Errorf("in %s there are %d rows, want 2500 that end at 2500 s", format, len(rows))
		}
		read := 0
		err := measure.ReadTasks(folder, func(*measure.TaskRow) bool {
			read++
			return read < 3
		})
		if err != nil || read != 3 {
			t.Errorf("in %s, %d rows were read with the error %v, want 3", format, read, err)
		}
	}
}

func TestAMissingOrDamagedTaskFileIsAnError(t *testing.T) {
	readAll := func(*measure.TaskRow) bool { return true }
	if err := measure.ReadTasks(t.TempDir(), readAll); err == nil || !strings.Contains(err.Error(), "no task file") {
		t.Errorf("an empty folder gives the error %v", err)
	}
	for name, text := range map[string]string{"tasks.csv": "id,start_s\n0,soon", "tasks.parquet": "not Parquet"} {
		folder := scenariotest.New(t, "").WithFile(name, text).Path("")
		if err := measure.ReadTasks(folder, readAll); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("a damaged %s gives the error %v, want one that names it", name, err)
		}
	}
}

func TestTheFileOfMachinesByHand(t *testing.T) {
	// The only task takes one of the first VM's two cores for 8 s. Only that VM has a power curve.
	scenariotest.New(t, `
		vms = [{ name = "busy", cores = 2, power = { idle = 10, peak = 30 } }, { name = "spare", mips = 500 }]
		workload = { count = 1, runtime = 8 }
		output.machines = "csv"`).Run("").ExpectFile("machines.csv",
		"machine,group,host,cores,mips,lifetime_s,work_mi,busy_share,energy_j",
		"0,busy,,2,1000,8,8000,0.5,160",
		"1,spare,,1,500,8,0,0,0")
}
