package trace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"
)

// ConvertOptions say how to convert a trace. The zero value suits most traces.
type ConvertOptions struct {
	// Format is the format of the files. If it is empty, it is told from their content.
	Format Format
	// Added are further formats, as for OpenWith.
	Added []Reader
	// TempFolder takes the temporary files of a large trace. By default it is the system's own folder.
	TempFolder string
	// Progress, if it is set, is called often with the share of the work that is done.
	Progress func(done float64)
}

// Convert writes the tasks of a trace as one Parquet file, in order of arrival, together with its machines.
// Open then streams that file, and gives with any Options what it would give for the original files.
// The memory that Convert takes does not grow with the trace, unless Open would hold that trace whole.
//
// The summary is the one that Open gives with Options.WholeCell.
func Convert(ctx context.Context, paths []string, out io.Writer, options ConvertOptions) (Summary, error) {
	budget := usualBudget()
	budget.folder = options.TempFolder
	return convert(ctx, paths, out, options, budget)
}

func convert(ctx context.Context, paths []string, out io.Writer, how ConvertOptions, budget budget) (Summary, error) {
	t := newTrace(budget, newProgress(ctx, how.Progress))
	defer t.endReading()
	// The file holds all that any scenario could ask for.
	options := Options{Format: how.Format, UseMemory: true}
	taskFiles, machineFiles, err := t.chooseFiles(paths, options, how.Added)
	if err != nil {
		return Summary{}, err
	}
	if path := convertedAmong(taskFiles); path != "" {
		return Summary{}, fmt.Errorf("%s: is converted already; use it as it is", path)
	}
	if len(taskFiles) > 0 && taskFiles[0].content == vmUsage {
		return Summary{}, fmt.Errorf("%s: has the utilization of VMs; only a trace of tasks can be converted", paths[0])
	}
	if err := t.readAll(taskFiles, machineFiles, options); err != nil {
		return Summary{}, err
	}
	if t.recordsAdded() == 0 {
		return Summary{}, fmt.Errorf(`%s: gives no task; "virga inspect" shows why`, paths[0])
	}
	return t.writeConverted(out)
}

// writeConverted empties the collector into a Parquet file, with one row group for each block.
func (t *Trace) writeConverted(out io.Writer) (Summary, error) {
	blocks := t.sortedBlocks(t.budget.blockSize)
	if t.isHeldWhole() {
		all, err := t.sortInMemory()
		if err != nil {
			return Summary{}, err
		}
		blocks = slices.Values([]*block{all})
	}
	columns := t.columns()
	writer := parquet.NewGenericWriter[any](out, schemaOf(columns),
		parquet.Compression(&zstd.Codec{Level: zstd.SpeedFastest}),
		parquet.CreatedBy(convertedBy, "1", "trace"),
		parquet.DataPageVersion(1))
	description, err := t.writeBlocks(writer, columns, blocks)
	if err := cmp.Or(t.collector.err(), err); err != nil {
		return Summary{}, err
	}
	encoded, err := json.Marshal(description)
	if err != nil {
		return Summary{}, err
	}
	writer.SetKeyValueMetadata(descriptionKey, string(encoded))
	summary := description.Summaries[wholeCell]
	summary.Files = t.Files
	return summary, writer.Close()
}

func (t *Trace) writeBlocks(
	writer *parquet.GenericWriter[any], columns []column, blocks iter.Seq[*block],
) (*description, error) {
	var tallies [selectionCount]*tally
	for chosen := range selectionCount {
		tallies[chosen] = t.newTally(chosen)
	}
	var described []blockDescription
	for b := range blocks {
		if err := writeBlock(writer, columns, b); err != nil {
			return nil, err
		}
		entry := blockDescription{Rows: len(b.records), LastArrival: b.records[len(b.records)-1].arrival}
		for i := range b.records {
			entry.LastFinish = max(entry.LastFinish, b.records[i].finish())
		}
		for chosen, tally := range tallies {
			tally.add(b)
			entry.Ends[chosen] = tally.tasks
		}
		described = append(described, entry)
		if err := t.progress.reached(writingStage, int64(entry.Ends[wholeCell]), int64(t.recordsAdded())); err != nil {
			return nil, err
		}
	}
	description := t.describe()
	description.Blocks = described
	for chosen, tally := range tallies {
		summary := t.summaryWith(tally)
		// Only the names of the files are kept, so that the same trace gives the same bytes wherever it lies.
		summary.Files = nil
		for _, path := range t.Files {
			summary.Files = append(summary.Files, filepath.Base(path))
		}
		description.Summaries[chosen] = summary
	}
	return description, nil
}

func writeBlock(writer *parquet.GenericWriter[any], columns []column, b *block) error {
	const rowsPerCall = 4096
	values := make([]parquet.Value, 0, rowsPerCall)
	for number, column := range columns {
		for from := 0; from < len(b.records); from += rowsPerCall {
			values = values[:0]
			for row := from; row < min(from+rowsPerCall, len(b.records)); row++ {
				value := column.get(b, row)
				definitionLevel := 0
				if column.node.Optional() && !value.IsNull() {
					definitionLevel = 1
				}
				values = append(values, value.Level(0, definitionLevel, number))
			}
			if _, err := writer.ColumnWriters()[number].WriteRowValues(values); err != nil {
				return err
			}
		}
	}
	return writer.Flush()
}

func digestOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
