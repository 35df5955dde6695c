package main

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

const auctionScenario = `[market]
bids = %q
capacity_per_bidder = { cpu = 1, memory = 2, storage = 4 }
unit_cost = { cpu = 0.5, memory = 0.1, storage = 0.05 }
work_limit = 0 # no second search, for the welfare share
[policies]
auction = %s
`

// markets times auctions on files of bids, made as in the paper's study, and the two studies of markets.
func (b *bench) markets() error {
	for _, source := range []struct{ name, set string }{
		{"synthetic", "workload={}"}, {"DAS-2", "workload.trace=" + filepath.Join(b.traces, "swf", "DAS2-fs1-2003-1.swf.gz")},
	} {
		for seed := 1; seed <= 3; seed++ {
			if err := b.auctions(fmt.Sprint(source.name, ", seed ", seed), "--set", source.set, "--seed", fmt.Sprint(seed)); err != nil {
				return err
			}
		}
		s, err := b.virgaWith("run", "scenarios/papers/auctions.toml", "--set", source.set)()
		if err != nil {
			return err
		}
		b.report(s.wall < 180, "180 s", "auctions.toml, %s: %.0f s", source.name, s.wall)
	}
	s, err := b.race(b.virgaWith("run", "scenarios/papers/preference.toml"))
	if err == nil {
		b.report(s[0].wall < 30, "30 s", "preference.toml: %.1f s", s[0].wall)
	}
	return err
}

func (b *bench) auctions(name string, flags ...string) error {
	large, err1 := b.makeBids(5000, flags)
	small, err2 := b.makeBids(500, flags)
	huge, err3 := b.makeBids(100_000, flags)
	if err := cmp.Or(err1, err2, err3); err != nil {
		return err
	}
	peer, err := highs(large)
	if err != nil {
		return err
	}
	if _, err := exec.LookPath("highs"); err != nil {
		return fmt.Errorf("the peer needs highs, such as conda-forge's: %w", err)
	}
	s, err := b.race(b.auction(large, `"optimal"`), peer, b.auction(small, `"vcg"`),
		b.auction(huge, fmt.Sprintf("\"ln-alloc\"\n[training]\n\"market.bids\" = %q", large)))
	if err == nil && math.Abs(s[0].metrics["welfare"]-s[1].metrics["welfare"]) > 0.005 {
		err = fmt.Errorf("wrong answer: the optimum is %v, not HiGHS's %v", s[0].metrics["welfare"], s[1].metrics["welfare"])
	} else if err == nil {
		b.report(s[0].cpu < min(1, s[1].cpu), "1 s, and HiGHS", "%s: the optimum for 5,000 bidders: Virga %.3f s, HiGHS %.3f s", name, s[0].cpu, s[1].cpu)
		b.report(s[2].cpu < 2, "2 s", "%s: VCG for 500 bidders: %.3f s", name, s[2].cpu)
		b.report(s[3].cpu < 2, "2 s", "%s: ln-alloc, trained and with payments, for 100,000 bidders: %.3f s", name, s[3].cpu)
	}
	return err
}

// makeBids gives the path of a file with the columns id, cpu, memory, storage, bid and cost, and then others.
func (b *bench) makeBids(bidders int, flags []string) (string, error) {
	out, err := os.MkdirTemp(b.scratch, "bids")
	if err == nil {
		_, err = measure(b.virga, append([]string{"run", "scenarios/papers/auctions.toml", "--out", out, "--set", "replications=1", "--set", "sweep={}",
			"--set", fmt.Sprint("market.bidders=", bidders), "--set", "market.work_limit=0", "--set", "policies.auction=posted-price", "--set", "output.bidders=csv"}, flags...)...)
	}
	paths, _ := filepath.Glob(filepath.Join(out, "runs", "*", "bidders.csv"))
	return append(paths, "")[0], err
}

// auction fails a run whose search was cut short.
func (b *bench) auction(bids, policy string) program {
	return func() (sample, error) {
		if err := os.WriteFile(bids+".toml", fmt.Appendf(nil, auctionScenario, bids, policy), 0o666); err != nil {
			return sample{}, err
		}
		return b.virgaWith("run", bids+".toml").giving(map[string]float64{"optimality_gap": 0, "payment_gap": 0})()
	}
}

// highs writes an auction as an integer program in cents, and gives the program that solves it to a gap of 0.
func highs(bids string) (program, error) {
	data, err := os.ReadFile(bids)
	if err != nil {
		return nil, err
	}
	rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil {
		return nil, err
	}
	var terms [5]strings.Builder
	for i, row := range rows[1:] {
		bid, _ := strconv.ParseFloat(row[4], 64)
		cost, _ := strconv.ParseFloat(row[5], 64)
		for j, coefficient := range []string{fmt.Sprintf("+ %.0f", 100*(bid-cost)), "+ " + row[1], "+ " + row[2], "+ " + row[3], ""} {
			if bid > cost {
				fmt.Fprintf(&terms[j], " %s x%d\n", coefficient, i)
			}
		}
	}
	n := len(rows) - 1
	model := fmt.Appendf(nil, "max\n%sst\n%s <= %d\n%s <= %d\n%s <= %d\nbinary\n%send\n", &terms[0], &terms[1], n, &terms[2], 2*n, &terms[3], 4*n, &terms[4])
	return func() (sample, error) {
		s, err := measure("highs", "--options_file", bids+".options", bids+".lp")
		if match := regexp.MustCompile(`(?s)Status +Optimal.*Primal bound +(\S+)`).FindSubmatch(s.output); match != nil {
			cents, _ := strconv.ParseFloat(string(match[1]), 64)
			s.metrics = map[string]float64{"welfare": cents / 100}
		} else if err == nil {
			err = fmt.Errorf("highs proved no optimum:\n%s", s.output)
		}
		return s, err
	}, cmp.Or(os.WriteFile(bids+".lp", model, 0o666), os.WriteFile(bids+".options", []byte("mip_rel_gap = 0\nthreads = 1\nlog_file = \"\"\n"), 0o666))
}
