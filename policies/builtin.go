package policies

import (
	"github.com/virga/virga/engine"
	"github.com/virga/virga/entities/cluster"
	"github.com/virga/virga/policies/auction"
	"github.com/virga/virga/policies/consolidation"
	"github.com/virga/virga/policies/dag"
	"github.com/virga/virga/policies/dispatch"
	"github.com/virga/virga/policies/external"
	"github.com/virga/virga/policies/hgt"
	"github.com/virga/virga/policies/placement"
	"github.com/virga/virga/policies/preference"
	"github.com/virga/virga/policies/scaling"
	"github.com/virga/virga/policies/search"
	"github.com/virga/virga/policies/upload"
)

type noOptions struct{}

func plain[P any](build func() P) func(noOptions) P { return func(noOptions) P { return build() } }

// Builtin lists the policies that come with Virga. The first of each slot is its default.
func Builtin() []Policy {
	planning := dag.Options{Insertion: true}
	all := []Policy{
		Scheduler("fcfs", "Starts tasks in order of arrival; the first that does not fit holds up the rest. Uses no lengths.", noOptions{}, plain(dispatch.FCFS)),
		Scheduler("sjf", "Starts the shortest task first; if it does not fit, it holds up the rest. Uses estimates.", dispatch.QueueOptions{}, dispatch.SJF),
		Scheduler("easy", "As fcfs, but a later task may go ahead if that does not delay the first. Uses estimates.", dispatch.QueueOptions{}, dispatch.EASY),
		Scheduler("conservative", "As easy, but a later task may delay no earlier one. Uses estimates.", dispatch.ConservativeOptions{Depth: 500}, dispatch.Conservative),
		Scheduler("edf", "Starts the task with the earliest deadline first; if it does not fit, it holds up the rest. Uses no lengths.", noOptions{}, plain(dispatch.EDF)),
		Scheduler("priority", "Starts the highest priority first, and stops lower ones to make room, as Borg does. Uses no lengths.",
			dispatch.PriorityOptions{Preempt: true, Protected: 120}, dispatch.Priority),
		Scheduler("carbon-aware", "Delays each task within its deadline to when its run emits, or costs, least. Uses estimates, and the signal's future.",
			dispatch.CarbonOptions{Signal: "carbon", Step: 15 * engine.Minute, Margin: 30 * engine.Minute, Fill: 0.8}, dispatch.CarbonAware),
		Scheduler("round-robin", "Queues task i on machine i mod M, or on the next that can hold it. Uses no lengths.", noOptions{}, plain(dispatch.RoundRobin)),
		Scheduler("olb", "Queues each task where it would start first. Uses true lengths.", noOptions{}, plain(dispatch.OLB)),
		Scheduler("met", "Queues each task where it would run fastest, however long the queue. Uses true lengths.", noOptions{}, plain(dispatch.MET)),
		Scheduler("mct", "Queues each task where it would finish first. Uses true lengths.", noOptions{}, plain(dispatch.MCT)),
		Scheduler("min-min", "Of a batch, queues first the task whose best finish is earliest. Uses true lengths.", dispatch.BatchOptions{}, dispatch.MinMin),
		Scheduler("max-min", "Of a batch, queues first the task whose best finish is latest. Uses true lengths.", dispatch.BatchOptions{}, dispatch.MaxMin),

		Scheduler("ga", "Maps each batch by a genetic algorithm. Uses true lengths, as all searches do.",
			search.GAOptions{Options: search.Defaults(), Origin: search.DefaultOrigin(), Population: 50, Crossover: 0.6}, search.GA),
		Scheduler("aco", "Maps each batch by ant colony optimisation.",
			search.ACOOptions{Options: search.Defaults(), Origin: search.DefaultOrigin(), Ants: 50, Evaporation: 0.2}, search.ACO),
		Scheduler("cs-pso", "Maps each batch by a particle swarm with cuckoo search.", search.CSPSOOptions{Options: search.Defaults(), Swarm: search.DefaultSwarm()}, search.CSPSO),
		Scheduler("random-search", "Maps each batch by the best of random mappings.", search.Defaults(), search.RandomSearch),

		LearnedScheduler("hgt-marl-cs-pso", "A manager picks a strategy, an executor for each pool turns it into weights, and cs-pso maps under those.", hgt.Full(), hgt.Train, hgt.New),
		LearnedScheduler("hmarl", "As hgt-marl-cs-pso, with no game between the executors.", hgt.WithoutGame(), hgt.Train, hgt.New),
		LearnedScheduler("gt-marl", "As hgt-marl-cs-pso, with no manager.", hgt.WithoutManager(), hgt.Train, hgt.New),
		LearnedScheduler("dqn-cs-pso", "One DQN picks the weights for one search over the whole cluster.", hgt.Flat("dqn", 1), hgt.Train, hgt.New),
		LearnedScheduler("marl-dqn", "An independent DQN picks each pool's weights.", hgt.Flat("dqn", 10), hgt.Train, hgt.New),
		LearnedScheduler("marl-qlearning", "An independent table picks each pool's weights.", hgt.Flat("q-learning", 10), hgt.Train, hgt.New),
		LearnedScheduler("best-fixed-weights", "HGT's pools and search, under the fixed weights that did best in training.", hgt.Flat("fixed", 10), hgt.Train, hgt.New),
		LearnedScheduler("random-weights", "HGT's pools and search, under weights drawn anew each period.", hgt.Flat("random", 10), hgt.Train, hgt.New),

		Scheduler("heft", "Plans a workflow by upward rank, each task where it finishes first. Uses true lengths, as all planners do.", planning, dag.HEFT),
		Scheduler("cpop", "Plans the critical path on the machine that runs it fastest, and other tasks where they finish first.", planning, dag.CPOP),
		Scheduler("peft", "Plans by optimistic cost: what a choice of machine leaves for the task's descendants.", planning, dag.PEFT),
		Scheduler("heft-oct", "Plans in heft's order, with peft's choice of machine.", planning, dag.HEFTWithOCT),
		Scheduler("random-restarts", "Plans by heft and heft-oct again and again, with noise, and keeps the best.", dag.RestartOptions{Options: planning, Schedules: 64}, dag.RandomRestarts),
		Scheduler("annealing", "Improves the best random restart by simulated annealing.", dag.AnnealingOptions{Options: planning, Restarts: 4000, Moves: 100_000, Reorder: true}, dag.Annealing),
		LearnedScheduler("reinforce", "Plans in heft's order, on the machines that a network picks; learns by policy gradient.", dag.DefaultReinforce(), dag.Train, dag.Reinforce),
		LearnedScheduler("reinforce-literal", "As reinforce, with the paper's own state and update, which do not work.", dag.LiteralReinforce(), dag.Train, dag.Reinforce),

		Placer("first-fit", "Takes the lowest-numbered host that fits.", noOptions{}, plain(placement.FirstFit)),
		Placer("best-fit", "Takes the host that is left with the least free CPU, which packs hosts.", noOptions{}, plain(placement.BestFit)),
		Placer("worst-fit", "Takes the host that is left with the most free CPU, which spreads the load.", noOptions{}, plain(placement.WorstFit)),
		Placer("power-aware", "Takes the host whose power would rise least.", placement.PowerOptions{WakeCost: true}, placement.PowerAware),

		Consolidator("none", "Moves no VM.", noOptions{}, func(noOptions) cluster.Consolidator { return nil }),
		Consolidator("threshold", "Relieves hosts whose load is above a limit, and empties the least used.",
			consolidation.ThresholdOptions{Options: consolidation.Defaults(), Limit: 0.8}, consolidation.Threshold),
		Consolidator("iqr", "As threshold, with a limit that falls as the interquartile range of a host's load rises.", consolidation.DefaultAdaptive(1.5), consolidation.IQR),
		Consolidator("mad", "As threshold, with a limit that falls as the median absolute deviation of a host's load rises.", consolidation.DefaultAdaptive(2.5), consolidation.MAD),
		Consolidator("regression", "As threshold, by where a line through a host's recent load is heading.", consolidation.DefaultRegression(), consolidation.Regression),

		Autoscaler("target-utilization", "Keeps as many VMs as would have been busy for the target share of the last period.",
			scaling.TargetOptions{Options: scaling.Defaults(), Target: 0.7}, scaling.TargetUtilization),
		Autoscaler("queue-length", "Keeps the VMs that were busy, and adds one for every few waiting tasks.", scaling.QueueOptions{Options: scaling.Defaults(), PerVM: 4}, scaling.QueueLength),
		Autoscaler("fixed", "Keeps the VMs that a group begins with.", noOptions{}, func(noOptions) cluster.Autoscaler { return nil }),

		Governor("ondemand", "Takes the lowest frequency that keeps the load within a limit.", scaling.OndemandOptions{Limit: 0.8}, scaling.Ondemand),
		Governor("performance", "Takes the highest frequency.", noOptions{}, plain(scaling.Performance)),
		Governor("powersave", "Takes the lowest frequency.", noOptions{}, plain(scaling.Powersave)),

		Mechanism("vcg", "Finds the greatest welfare, and charges each winner what it costs the others. Truthful.",
			auction.VCGOptions{ExactOptions: auction.DefaultExact(), ReserveOptions: auction.ReserveOptions{Reserve: 1}}, auction.VCG),
		Mechanism("optimal", "Finds the greatest welfare, and sets no payments.", auction.DefaultExact(), auction.Optimal),
		Mechanism("posted-price", "Serves in order of arrival whoever bids the price of its bundle. Truthful.", auction.PostedOptions{Markup: 2}, auction.PostedPrice),
		Mechanism("g-vmpac-ii", "Admits by bid over the square root of the bundle's share of the capacity. Truthful.", auction.DefaultGreedy(), auction.GVMPAC),
		LearnedMechanism("dual-price", "Admits by net value over the bundle's worth at the dual prices of past auctions. Truthful.", auction.DefaultDualPrice(), auction.Train, auction.New),
		LearnedMechanism("ln-alloc", "Admits by bid less a price that linear regression learns from VCG. Truthful.", auction.DefaultLinear(), auction.Train, auction.New),
		LearnedMechanism("lg-alloc", "Admits by a logistic regression's odds of being in the optimum. Truthful.", auction.DefaultLogistic(), auction.Train, auction.New),
		LearnedMechanism("svm-alloc", "Admits by a support vector machine's score. Not truthful, whatever its payment.", auction.DefaultSVM(), auction.Train, auction.New),

		Adviser("sarsa", "Learns each user's value of each move, in a table.", preference.DefaultSARSA(), preference.SARSA),
		Adviser("thompson", "Takes the utility to be linear, and walks to the best profile under weights drawn from its belief.", preference.ThompsonOptions{Every: 10}, preference.Thompson),
		Adviser("random", "Makes any move.", noOptions{}, plain(preference.Random)),

		Uploader("optimistic", "Repays whoever gave it most in the last tick, and otherwise picks at random, as BitTorrent does.", noOptions{}, plain(upload.Optimistic)),
		Uploader("tit-for-tat", "Repays whoever gave it most in the last tick, and otherwise idles.", noOptions{}, plain(upload.TitForTat)),
		Uploader("random", "Picks any neighbour that wants something.", noOptions{}, plain(upload.Random)),
		Uploader("free-rider", "Never uploads while it is a leecher.", noOptions{}, plain(upload.FreeRider)),
		Uploader("reply-rate", "Picks the neighbour that has answered it most often, and has given least unasked.", upload.HistoryOptions{History: 20}, upload.ReplyRate),
		LearnedUploader("dqn", "Learns the value of each neighbour from its history of uploads and downloads.", upload.DefaultDQN(), upload.Train, upload.DQN),
	}
	for _, slot := range []Slot{SchedulerSlot, PlacementSlot, AutoscalerSlot, AuctionSlot, ServiceSlot, UploadSlot} {
		// A run starts the process, so the options are all that there is to build.
		all = append(all, fixed(slot, "external", "Asks another program, such as a class in Python. Needs --allow-exec.", external.Defaults(), func(o external.Options) any { return o }))
	}
	return all
}
