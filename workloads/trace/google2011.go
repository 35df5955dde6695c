package trace

import (
	"slices"
	"strings"

	"github.com/virga/virga/workloads/internal/text"
)

// recogniseGoogle2011 tells the tables of 2011, which have no header, by their cells,
// and heads their columns with the names of 2019 so that the same readers serve both.
func recogniseGoogle2011(f *text.File) (k kind, ok bool) {
	var header []string
	k.layout, ok = f.FindRow(func(cells []string) bool {
		n := len(cells)
		if cells[n-1] == "" && slices.Contains([]int{7, 9, 14, 21}, n) {
			n-- // a separator at the end of each line
		}
		switch {
		case n < 6 || !isWhole(cells[0]) || !isWhole(cells[2]):
			return false
		case n == 13 && isCode(cells[5]):
			k.table, header = taskEvents, []string{"time", "missing", "collection_id", "instance_index", "machine_id", "type",
				"user", "scheduling_class", "priority", "cpus", "memory", "disk", "different_machines"}
		case n == 8 && isCode(cells[3]) && !isWhole(cells[4]):
			k.table, header = jobEvents, []string{"time", "missing", "collection_id", "type", "user", "scheduling_class", "name", "logical_name"}
		case n == 6 && isCode(cells[2]) && !isWhole(cells[3]):
			k.table, header = machineEvents, []string{"time", "machine_id", "type", "platform", "cpus", "memory"}
		case n == 19 || n == 20: // the last column came with version 2.1
			k.table, header = usageWindows, make([]string, n)
			copy(header, []string{"start_time", "end_time", "collection_id", "instance_index", "machine_id", "cpus", "memory"})
			header[n-1] = "last"
		default:
			return false
		}
		return true
	})
	k.format, k.layout.Header = Google2011, header
	k.layout.Skip--
	return k, ok
}

func isCode(cell string) bool { return len(strings.TrimSuffix(cell, ".0")) == 1 && isWhole(cell) }

// eventOf2011 translates a task's or a job's event code: 2019 put QUEUE and ENABLE after SUBMIT.
func eventOf2011(code int64) int64 {
	if code > 0 {
		return code + 2
	}
	return code
}
