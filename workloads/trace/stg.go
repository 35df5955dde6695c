package trace

import (
	"slices"
	"strconv"
	"strings"

	"github.com/virga/virga/workloads/internal/text"
)

// recogniseSTG looks for the number of tasks, and then the row of the entry task, which is three zeros.
func recogniseSTG(f *text.File) (kind, bool) {
	words := strings.Fields(strings.Join(f.Head(), " "))
	lines := slices.DeleteFunc(slices.Clone(f.Head()), func(line string) bool { return strings.TrimSpace(line) == "" })
	return kind{format: STG, table: workflowFile},
		len(lines) > 1 && len(strings.Fields(lines[0])) == 1 && isWhole(words[0]) && slices.Equal(strings.Fields(lines[1]), []string{"0", "0", "0"})
}

// readSTG reads the Standard Task Graph Set: a count, and then rows of an id, a time, a number of parents and those parents.
// The entry and exit tasks that the format adds are left out.
func readSTG(s shard) (jobs []job) {
	count := -1
	for line, ok := s.NextLine(); ok; line, ok = s.NextLine() {
		fields := strings.Fields(string(line))
		if strings.HasPrefix(fields[0], "#") {
			continue
		}
		if n, err := strconv.Atoi(fields[0]); count < 0 && len(fields) == 1 && err == nil {
			count = n
			continue
		}
		seconds, err := strconv.ParseFloat(fields[min(1, len(fields)-1)], 64)
		if err != nil || len(fields) < 3 || fields[2] != strconv.Itoa(len(fields)-3) {
			s.Fail("a row must have an id, a time, a number of parents, and that many parents")
			return nil
		}
		jobs = append(jobs, job{name: fields[0], length: seconds, parents: slices.DeleteFunc(fields[3:], func(id string) bool { return id == "0" })})
	}
	if count < 0 || len(jobs) != count+2 {
		s.FailFile("there are %d rows, not the number on the first line and two more; fetch the file again", len(jobs))
		return nil
	}
	return jobs[1 : count+1]
}
