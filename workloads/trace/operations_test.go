package trace

import (
	"archive/zip"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

func saved(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSacctInItsForms(t *testing.T) {
	for name, text := range map[string]string{
		"parsable": "JobID|JobName|Submit|Elapsed|NCPUS|ReqMem|Timelimit|State|\n7|a|b|2024-01-01T00:00:00|1-00:00:10|4|100Mc|2-00:00:00|CANCELLED by 1|\n" +
			"7.batch|batch|2024-01-01T00:00:00|1-00:00:10|4|||FAILED|\n8_1|two\nlines|2024-01-01T00:01:00|01:05|2|1G|UNLIMITED|COMPLETED|\n9|c|2024-01-01T00:02:00|00:05|2|1G|10:00|RUNNING|\n",
		"aligned": "JobID                     Submit    Elapsed      NCPUS  ReqMem  Timelimit\n------------ ------------------- ---------- ---------- ------- ----------\n" +
			"7            2024-01-01T00:00:00 1-00:00:10          4    400M 2-00:00:00\n8_1          2024-01-01T00:01:00   00:01:05          2   1024M           \n",
		"by start and end": "JobIDRaw;Submit;Start;End;AllocCPUS;ReqMem;NNodes;TimelimitRaw\n7;01.01.2024 00:00;01.01.2024 00:00:50;02.01.2024 00:01;4;200Mn;2;2880\n" +
			"8;1704067260;1704067300;1704067365;2;1G;1;\n8;1704067260;1704067300;1704067365;2;1G;1;\n9;1704067260;None;Unknown;2;1G;1;\n",
	} {
		tr, err := Open([]string{saved(t, "jobs", text)}, Options{UseMemory: true})
		if err != nil {
			t.Fatal(name, err)
		}
		var got [][5]float64
		for task := range tr.Workload(workloads.Scale{MIPS: 1}, 0, tr.Tasks).All {
			got = append(got, [5]float64{task.Arrival.Seconds(), task.Length, task.Estimate, task.Need.Cores.Float(), float64(task.Need.Memory / workloads.MiB)})
		}
		if len(got) != 2 || got[0] != [5]float64{0, 86410, 172800, 4, 400} || got[1] != [5]float64{60, 65, 65, 2, 1024} {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestVMsFromAnArchive(t *testing.T) {
	path := saved(t, "day.zip", "")
	f, _ := os.Create(path)
	archive := zip.NewWriter(f)
	for _, member := range [][2]string{{"d/b", "7\r\n0\r\n"}, {"d/README", "One file for each VM."}, {"d/a", "50\n25\n100"}, {"d/._a", "1"}} {
		w, _ := archive.Create(member[0])
		w.Write([]byte(member[1]))
	}
	archive.Close()
	f.Close()
	tr, err := Open([]string{path}, Options{})
	if err != nil || len(tr.VMs) != 2 || tr.VMs[0].Name != "a" {
		t.Fatal(tr, err)
	}
	once, again := tr.VMs[0].Utilization(false), tr.VMs[0].Utilization(true)
	for i, want := range []float64{0.5, 0.25, 1, 0.5} {
		_, _, more := once()
		if share, lasts, _ := again(); share != want || lasts != 5*engine.Minute || more != (i < 3) {
			t.Error(i, share, lasts, more)
		}
	}
}

func TestSeries(t *testing.T) {
	for _, text := range []string{
		"time,carbon\n0,100\n3600,300\n7200,\n", "hour;g/kWh\n0;100,0\n1;300\n2;300", "Date,Time,kgCO2/kWh\n31/12/2024,23:00,0.1\n1/1/2025,0:00,0.3\n1/1/2025,1:00,0.3",
		"timestamp,zone,carbon intensity\n2025-03-30T01:00:00+01:00,x,100\n2025-03-30T03:00:00+02:00,x,300\n2025-03-30T04:00:00+02:00,x,300",
		"timestamp,g/kWh,Low Carbon Percentage\n1740787200000,100,1\n1740790800000,300,2\n1740794400000,300,3", "hour,carbon (kg)\n0,0.1\n1,0.3\n2,0.3",
		"datetime,value\n45730,100\n45730.0416666667,300\n45730.0833333333,300", "datetime,value\n1/31/2025 11:00 PM,100\n2/1/2025 12:00 AM,300\n2/1/2025 1:00 AM,300",
	} {
		if s, err := OpenSeries(saved(t, "grid.csv", text), Carbon, ""); err != nil || math.Abs(s.Integral(engine.Hour/2, 4*engine.Hour)-750*3600) > 1e-6 {
			t.Errorf("%q: %v", text, err)
		}
	}
	for text, want := range map[string]engine.Time{"time,price\n00:00,1\n07:00,3\n22:00,1": engine.Day, "date,price\n20250228,1\n20250301,2": 2 * engine.Day} {
		if s, err := OpenSeries(saved(t, "grid.csv", text), Price, ""); err != nil || s.Period() != want {
			t.Errorf("%q: %v", text, err)
		}
	}
	for text, want := range map[string]string{
		"date,carbon\n1/2/2025,1\n2/2/2025,2": "the day or the month first", "time,carbon\n0,1\n5,2\n5,3": ":4: \"5\" is not a time after",
		"time,a,b\n0,1,2\n1,1,2": "which column", "time,carbon\n0,1\n1,-1": ":3: carbon \"-1\" is out of range", "time,carbon\n0,1": "two rows",
	} {
		if _, err := OpenSeries(saved(t, "grid.csv", text), Carbon, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}
