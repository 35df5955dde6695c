package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/virga/virga/scenarios/internal/auction"
	"github.com/virga/virga/scenarios/internal/history"
	"github.com/virga/virga/scenarios/internal/study"
)

// replacedWarning is the warning about a metric of the program's that has the name of a built-in one.
const replacedWarning = "the program's metric %s takes the place of another with that name"

// Redescribe is for a stored plan whose metrics have no definitions, as in the first release.
// It gives the built-in metrics their present titles and definitions.
func Redescribe(plan *study.Plan) {
	var resources []string
	for _, metric := range plan.Metrics {
		// Such a plan names the resources of its market only in these titles.
		if resource, ok := strings.CutPrefix(metric.Title, "sold "); ok {
			resources = append(resources, resource)
		}
	}
	builtIn := study.Presentation{Metrics: slices.Concat(auction.Metrics(resources, false), Metrics())}
	if slices.Contains(plan.AgainstRecord, "requested_cpu_mean") {
		history.DefineForCell(builtIn.Metrics)
	}
	// The metrics of a program's own part may have any name, even that of a built-in part which did not run.
	// Those of a built-in part are told by their units and directions as well.
	for i, stored := range plan.Metrics {
		present := builtIn.Metric(stored.Name)
		isAlike := present.Definition != "" && present.Unit == stored.Unit && present.Better == stored.Better
		if isAlike && !slices.Contains(plan.Warnings, fmt.Sprintf(replacedWarning, stored.Name)) {
			plan.Metrics[i].Title = present.Title
			plan.Metrics[i].Definition = present.Definition
		}
	}
}
