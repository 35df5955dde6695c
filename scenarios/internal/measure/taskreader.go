package measure

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/parquet-go/parquet-go"

	"github.com/virga/virga/scenarios/internal/study"
)

// ReadTasks calls a function with each row of the task file in a run's folder, until that returns false.
func ReadTasks(folder string, yield func(*TaskRow) bool) error {
	readers := []struct {
		format string
		read   func(*os.File, func(*TaskRow) bool) error
	}{{"csv", readTaskCSV}, {"parquet", readTaskParquet}}
	for _, reader := range readers {
		file, err := os.Open(filepath.Join(folder, TaskFileName(reader.format)))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return err
		}
		defer file.Close()
		if err := reader.read(file, yield); err != nil {
			return fmt.Errorf("%s: %w", file.Name(), err)
		}
		return nil
	}
	return errors.New(`the run has no task file; give the scenario output.tasks = "csv" or "parquet"`)
}

func readTaskParquet(file *os.File, yield func(*TaskRow) bool) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	opened, err := parquet.OpenFile(file, info.Size())
	if err != nil {
		return err
	}
	reader := parquet.NewGenericReader[TaskRow](opened)
	defer reader.Close()
	for {
		rows := make([]TaskRow, rowsPerWrite)
		n, err := reader.Read(rows)
		for i := range n {
			if !yield(&rows[i]) {
				return nil
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func readTaskCSV(file *os.File, yield func(*TaskRow) bool) error {
	reader := csv.NewReader(file)
	header, err := reader.Read()
	if err != nil {
		return err
	}
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		var row TaskRow
		for i, column := range header {
			if err := row.set(column, cells[i]); err != nil {
				return err
			}
		}
		if !yield(&row) {
			return nil
		}
	}
}

// set fills in one column from its cell in tasks.csv.
func (row *TaskRow) set(column, cell string) (err error) {
	switch column {
	case "id":
		row.ID = study.CellText(cell)
	case "source":
		row.Source = study.CellText(cell)
	case "machine":
		row.Machine = cell
	case "state":
		row.State = cell
	case "reason":
		row.Reason = study.CellText(cell)
	case "user":
		row.User = study.CellText(cell)
	case "priority":
		var priority int64
		priority, err = strconv.ParseInt(cell, 10, 32)
		row.Priority = int32(priority)
	case "arrival_s":
		row.Arrival, err = strconv.ParseFloat(cell, 64)
	case "cores":
		row.Cores, err = strconv.ParseFloat(cell, 64)
	case "gpus":
		row.GPUs, err = strconv.ParseFloat(cell, 64)
	case "ready_s":
		row.Ready, err = optionalNumber(cell)
	case "start_s":
		row.Start, err = optionalNumber(cell)
	case "finish_s":
		row.Finish, err = optionalNumber(cell)
	case "energy_j":
		row.Joules, err = optionalNumber(cell)
	}
	return err
}

func optionalNumber(cell string) (*float64, error) {
	if cell == "" {
		return nil, nil
	}
	n, err := strconv.ParseFloat(cell, 64)
	return &n, err
}
