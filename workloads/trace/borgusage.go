package trace

// A usageReader makes a task of each usage window. It serves the Kaggle table, which has nothing better,
// and Google's own usage tables when they are given alone.
type usageReader struct {
	trace *Trace

	windows      map[instanceKey]int32
	microseconds float64
	cpus, memory float64
}

func (r *usageReader) read(s shard) (count int) {
	t, rows := r.trace, s.borgRows()
	start, end := requiredColumn(rows, "start_time"), requiredColumn(rows, "end_time")
	collection, index := requiredColumn(rows, "collection_id"), rows.Column("instance_index")
	priority, user := rows.Column("priority"), rows.Column("user")
	request := findResources(rows, "average_usage")
	if s.format == BorgKaggle {
		request = findResources(rows, "resource_request")
	}
	if !request.exist() {
		rows.Fail("there is no column resource_request or average_usage.cpus; export the table again with one")
	}
	if r.windows == nil {
		r.windows = map[instanceKey]int32{}
	}
	for ; rows.Next(); count++ {
		from, hasStart := borgTime(rows, start)
		to, hasEnd := borgTime(rows, end)
		if !hasStart || !hasEnd || from == beforeWindow || to == afterWindow || to < from {
			t.Skipped["no usage window"]++
			continue
		}
		task := record{arrival: from, length: (to - from).Seconds(), user: t.users.number(rows.Text(user))}
		task.job, _ = rows.Int(collection)
		position, _ := rows.Int(index)
		task.estimate, task.index, task.priority = task.length, int32(position), borgPriority(rows, priority)
		if task.cores, task.memory, _ = request.read(rows); task.cores == 0 {
			t.Repaired[noRequest]++
		}
		key := instanceKey{task.job, task.index}
		r.windows[key]++
		task.attempt = r.windows[key]
		t.records = append(t.grown(), task)
		r.microseconds += float64((to - from) / 1000)
		r.cpus += task.cores
		r.memory += task.memory
	}
	return count
}

func (r *usageReader) finish() {
	t := r.trace
	t.fractions = true
	t.Facts["instances"], t.Facts["runtime_us"] = float64(len(r.windows)), r.microseconds
	t.Facts["requested_cpus"], t.Facts["requested_memory"] = r.cpus, r.memory
	t.warn("this table holds no true run times: each task is one usage window of at most 300 s; for real run times, use Google's instance_events or task_events")
}
