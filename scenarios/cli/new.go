package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/virga/virga/scenarios"
	"github.com/virga/virga/scenarios/internal/document"
	"github.com/virga/virga/scenarios/internal/report"
	"github.com/virga/virga/scenarios/internal/study"
)

type shippedScenario struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	kind    string
	text    []byte
}

func shippedScenarios() (all []shippedScenario) {
	paths, _ := fs.Glob(scenarios.Shipped(), "*/*.toml")
	// The benchmarks are of least use to a newcomer, and would come first.
	slices.SortStableFunc(paths, func(a, b string) int {
		return cmp.Compare(strings.Count(a, "benchmarks/"), strings.Count(b, "benchmarks/"))
	})
	for _, p := range paths {
		text, _ := fs.ReadFile(scenarios.Shipped(), p)
		first, _, _ := strings.Cut(string(text), "\n")
		all = append(all, shippedScenario{strings.TrimSuffix(path.Base(p), ".toml"), strings.TrimPrefix(first, "# "), path.Dir(p), text})
	}
	return all
}

func (a *app) newCommand() *cobra.Command {
	return &cobra.Command{
		Use: "new [NAME]", Short: "Copy a shipped scenario into this folder, or list them", Args: takes(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			all := shippedScenarios()
			var names []string
			var rows [][]string
			for i, s := range all {
				if i == 0 || s.kind != all[i-1].kind {
					rows = append(rows, []string{s.kind})
				}
				names, rows = append(names, s.Name), append(rows, []string{"  " + s.Name, s.Summary})
			}
			switch {
			case len(args) == 1:
				i, err := document.Choose("scenario", strings.TrimSuffix(args[0], ".toml"), names)
				if err != nil {
					return err
				}
				return a.writeScenario(all[i])
			case a.json:
				a.stdout.Write(study.JSON(all))
			default:
				report.Columns(a.stdout, rows, 2)
			}
			return nil
		},
	}
}

func (a *app) writeScenario(s shippedScenario) error {
	name := s.Name + ".toml"
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists; move it away, or use another folder", name)
	} else if err != nil {
		return failure{err}
	}
	_, err = f.Write(s.text)
	if err = cmp.Or(err, f.Close()); err != nil {
		os.Remove(name)
		return failure{err}
	}
	fmt.Fprintf(a.stdout, "wrote %s; run it with: virga run %s\n", name, name)
	return nil
}
