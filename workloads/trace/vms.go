package trace

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
	"github.com/virga/virga/workloads/internal/text"
)

// A VM is the CPU utilization of one, over time.
type VM struct {
	Name  string
	Start engine.Time         // since the earliest in its trace
	Size  workloads.Resources // zero if the trace does not say
	MIPS  float64             // of a core, at one for each MHz; likewise

	percents []float32
	times    []engine.Time // nil if each lasts a sampleStep
}

const sampleStep = 5 * engine.Minute

// Utilization holds each value until the next, and the last for 5 minutes. With repeat it then begins again.
func (vm *VM) Utilization(repeat bool) workloads.Utilization {
	next := 0
	return func() (share float64, lasts engine.Time, ok bool) {
		if next == len(vm.percents) && !repeat {
			return 0, 0, false
		}
		i := next % len(vm.percents)
		if next, lasts = i+1, sampleStep; next < len(vm.times) {
			lasts = vm.times[next] - vm.times[i]
		}
		return float64(vm.percents[i]) / 100, lasts, true
	}
}

func recognisePlanetLab(f *text.File) (kind, bool) {
	percents, others := 0, 0
	for _, line := range f.Head() {
		if n, err := strconv.Atoi(bareNumber(line)); err == nil && n <= 100 {
			percents++
		} else if bareNumber(line) != "" {
			others++
		}
	}
	return kind{format: PlanetLab, table: vmUsage}, percents > 4*others
}

// bareNumber drops what a spreadsheet puts around a lone cell.
func bareNumber(line string) string { return strings.Trim(line, " \t\r,;\"%") }

func recogniseBitbrains(f *text.File) (kind, bool) {
	layout, ok := f.FindRow(func(cells []string) bool {
		return text.Find(cells, "timestamp") != text.Absent && text.Find(cells, "cpu_usage") != text.Absent
	})
	return kind{Bitbrains, vmUsage, layout}, ok
}

func recogniseVM(f *text.File) (kind, bool) {
	if k, ok := recogniseBitbrains(f); ok {
		return k, true
	}
	return recognisePlanetLab(f)
}

// recogniseArchive goes by the first member that is a VM's.
func recogniseArchive(f *text.File) (kind, bool) {
	for member := range f.Members {
		if k, ok := recogniseVM(member); ok {
			return k, true
		}
	}
	return kind{}, false
}

// A vmReader takes each file, in a folder or an archive, for one VM.
type vmReader struct{ trace *Trace }

func (r vmReader) read(s shard) (rows int) {
	if !s.IsArchive() {
		return r.readVM(s)
	}
	for member := range s.Members {
		if k, ok := recogniseVM(member); ok && k.format == s.format {
			rows += r.readVM(shard{member, k})
		} else {
			r.trace.Skipped["file in the archive that is not a VM's"]++
		}
	}
	return rows
}

func (r vmReader) readVM(s shard) (rows int) {
	vm := VM{Name: filepath.ToSlash(s.Path)}
	if s.format == PlanetLab {
		rows = vm.readPlanetLab(s)
	} else {
		rows = r.readBitbrains(&vm, s.Table(s.layout))
	}
	if vm.percents == nil {
		r.trace.Skipped["VM with no rows, or no capacity"]++
	} else {
		r.trace.VMs = append(r.trace.VMs, vm)
	}
	return rows
}

func (vm *VM) readPlanetLab(s shard) (rows int) {
	for line, ok := s.NextLine(); ok; line, ok = s.NextLine() {
		number := bareNumber(string(line))
		percent, err := strconv.ParseFloat(number, 32)
		if number == "" || err != nil && vm.percents == nil {
			continue // an empty row, or a title
		} else if err != nil || !(percent >= 0 && percent <= 100) {
			s.Fail("%.40q is not a percentage from 0 to 100; mend the line", line)
		}
		vm.percents = append(vm.percents, float32(percent))
	}
	return len(vm.percents)
}

// readBitbrains sizes the VM for the most that it ever had, so that the MHz in use are kept.
func (r vmReader) readBitbrains(vm *VM, rows *text.Table) (count int) {
	clock, cores, capacity, memory := rows.Column("timestamp"), rows.Column("cpu_cores"), rows.Column("cpu_capacity_provisioned"), rows.Column("memory_capacity_provisioned")
	used := text.Column(slices.IndexFunc(rows.Header, func(heading string) bool {
		name, unit := text.Heading(heading)
		return name == "cpu_usage" && strings.EqualFold(unit, "MHz")
	}))
	if min(cores, capacity, used) == text.Absent {
		rows.Fail("the header lacks one of CPU cores, CPU capacity provisioned [MHZ] and CPU usage [MHZ]")
	}
	amount := func(c text.Column, most float64) float64 {
		v, ok := rows.Float(c)
		if !ok && c != memory || v < 0 || v > most {
			rows.FailCell(c, "is missing or out of range; mend or remove the row")
		}
		return v
	}
	var megahertz []float64
	var most float64
	for ; rows.Next(); count++ {
		at := amount(clock, 4e12)
		if at > 4e9 { // the heading says ms, but the archive's files have seconds
			at /= 1000
		}
		if n := len(vm.times); n > 0 && engine.Seconds(at) == vm.times[n-1] {
			r.trace.Skipped["row that repeats a time"]++
			continue
		} else if n > 0 && engine.Seconds(at) < vm.times[n-1] {
			rows.FailCell(clock, "is before the row above; sort the rows by time")
		}
		vm.times, megahertz, most = append(vm.times, engine.Seconds(at)), append(megahertz, amount(used, 1e9)), max(most, amount(capacity, 1e9))
		vm.Size = vm.Size.Max(workloads.Resources{Cores: workloads.CoresOf(max(1, amount(cores, 1e6))), Memory: workloads.Bytes(amount(memory, 1e12) * 1024)})
	}
	if most == 0 {
		return count
	}
	vm.Start, vm.MIPS = vm.times[0], max(1e-3, most/vm.Size.Cores.Float())
	for _, v := range megahertz {
		if vm.percents, r.trace.Facts["used_mhz"] = append(vm.percents, float32(100*min(v/most, 1))), r.trace.Facts["used_mhz"]+v; v > most {
			r.trace.Repaired["usage above the capacity; cut to it"]++
		}
	}
	return count
}

func (r vmReader) finish() {
	t := r.trace
	if len(t.VMs) == 0 {
		return
	}
	slices.SortStableFunc(t.VMs, func(a, b VM) int { return strings.Compare(a.Name, b.Name) })
	first := slices.MinFunc(t.VMs, func(a, b VM) int { return cmp.Compare(a.Start, b.Start) }).Start
	var values, sum float64
	for i := range t.VMs {
		vm := &t.VMs[i]
		lasts := engine.Time(len(vm.percents)) * sampleStep
		if vm.Name, vm.Start = filepath.Base(vm.Name), vm.Start-first; vm.times != nil {
			lasts = vm.times[len(vm.times)-1] - vm.times[0] + sampleStep
		}
		for _, percent := range vm.percents {
			values, sum = values+1, sum+float64(percent)
		}
		t.Facts["last_end_s"] = max(t.Facts["last_end_s"], (vm.Start + lasts).Seconds())
	}
	t.Facts["vms"], t.Facts["mean_cpu_percent"] = float64(len(t.VMs)), sum/values
}
