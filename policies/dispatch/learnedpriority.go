package dispatch

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies/internal/learn"
	"github.com/virga/virga/policies/training"
)

// LearnedPriorityOptions configures LearnedPriority.
type LearnedPriorityOptions struct {
	training.Options
	OverdueAfter engine.Time `key:"overdue_after" min:"0" doc:"a task that has waited this long goes before all that have not, and the oldest goes first"`
	Episodes     int         `key:"episodes" min:"0" max:"1000000000" doc:"the number of episodes to learn from; with none, the order is the rule that the training starts from"`
	LearningRate float64     `key:"learning_rate" above:"0" max:"1" doc:"Adam's learning rate; it falls to a tenth during the training"`
	Perturbation float64     `key:"perturbation" above:"0" max:"10" doc:"the standard deviation of the changes to the weights that the training tries"`
}

// DefaultLearnedPriority returns the options for which the manual has figures.
func DefaultLearnedPriority() LearnedPriorityOptions {
	return LearnedPriorityOptions{
		OverdueAfter: 7 * engine.Day, Episodes: 9600, LearningRate: 0.01, Perturbation: 0.1,
	}
}

// Course returns all that decides the outcome of the training. The same network serves any number of machines.
func (o LearnedPriorityOptions) Course(int) any {
	o.Options = training.Options{}
	return o
}

// LearnedPriority is EASY in the order of a small network's scores. The model comes from TrainPriority.
// The network corrects Smith's rule, which orders the tasks by their areas over their urgencies.
func LearnedPriority(o LearnedPriorityOptions, file []byte) (cluster.Scheduler, error) {
	model, err := learn.DecodeModel(file, learnedPriorityName)
	if err != nil {
		return nil, err
	}
	// The random stream does not matter, since the model replaces every weight.
	network := newPriorityNetwork(engine.Stream(0, ""))
	if err := model.Restore(learn.Networks{"score": network}); err != nil {
		return nil, err
	}
	return newLearnedPriority(o, network), nil
}

// learnedPriorityName marks a model file as this policy's.
const learnedPriorityName = "learned-priority"

func encodePriorityModel(o LearnedPriorityOptions, network *learn.Network, trainedOn map[string]string) []byte {
	notes := map[string]string{
		"policy":        learnedPriorityName,
		"overdue_after": fmt.Sprint(o.OverdueAfter.Seconds()),
		"episodes":      fmt.Sprint(o.Episodes),
		"learning_rate": fmt.Sprint(o.LearningRate),
		"perturbation":  fmt.Sprint(o.Perturbation),
	}
	maps.Copy(notes, trainedOn)
	return learn.Networks{"score": network}.Encode(notes)
}

func newPriorityNetwork(random *rand.Rand) *learn.Network {
	const hiddenUnits = 8
	// The output starts at exactly 0, so that an untrained network changes no tie.
	return learn.NewNetwork(random, inputsPerTask,
		&learn.Dense{Outputs: hiddenUnits}, new(learn.ReLU), &learn.Dense{Outputs: 1, WeightRange: new(0.0)})
}

type learnedPriority struct {
	sortingEASY
	observer     *queueObserver
	network      *learn.Network
	overdueAfter engine.Time
	inputs       learn.Matrix
}

func newLearnedPriority(o LearnedPriorityOptions, network *learn.Network) *learnedPriority {
	p := &learnedPriority{network: network, overdueAfter: o.OverdueAfter}
	p.sortingEASY = sortingEASY{orderedBackfiller: newOrderedBackfiller(QueueOptions{}), scorer: p}
	p.observer = newQueueObserver(&p.orderedBackfiller)
	return p
}

func (p *learnedPriority) Schedule(v *cluster.View) {
	p.queue = p.observer.noteChanges(v, p.queue)
	p.pass(v)
}

func (p *learnedPriority) scoreAll(now engine.Time, queue []request) {
	// ruleWeight lets a correction of 1 outweigh a factor of about 150 in area.
	const ruleWeight = 0.2
	p.inputs.Resize(len(queue), inputsPerTask)
	for i := range queue {
		p.observer.observe(now, &queue[i], p.inputs.Row(i))
	}
	corrections := p.network.Forward(p.inputs).Data
	for i := range queue {
		r, task := &queue[i], &p.observer.tasks[queue[i].id]
		smithsRule := task.logEstimate + task.logWidth - task.user.logUrgency
		r.precedence.key = ruleWeight*smithsRule + float64(corrections[i])
		r.precedence.tie = r.arrival.Seconds()
		if now-r.arrival >= p.overdueAfter {
			r.precedence.key = math.Inf(-1)
		}
	}
}
