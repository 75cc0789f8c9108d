package main

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

// settings are the command line, and the sizes that follow from it.
type settings struct {
	Parts       []string      `json:"parts"`
	Callers     []int         `json:"callers"`
	Rounds      int           `json:"rounds"`
	Round       time.Duration `json:"round_ns"`
	WarmUp      time.Duration `json:"warm_up_ns"`
	GOGC        int           `json:"gogc"`
	GOMAXPROCS  int           `json:"gomaxprocs"`
	Seed        uint64        `json:"seed"`
	Quick       bool          `json:"quick"`
	Cases       int           `json:"cases"`
	LongRun     int           `json:"long_run_decisions"`
	SmallLedger int           `json:"small_ledger_events"`

	NoPeers bool `json:"-"`

	JSON, Profiles, Scratch, Bin, Postgres, Commit string `json:"-"`
}

func parseSettings(args []string) (settings, error) {
	s := settings{
		GOMAXPROCS:  runtime.GOMAXPROCS(0),
		Cases:       4096,
		LongRun:     1000,
		SmallLedger: 100_000,
	}
	flags := s.flags()
	if err := flags.Parse(args); err != nil {
		return s, err
	}
	if s.Quick {
		s.shrink(flags)
	}
	if s.NoPeers {
		isPeers := func(name string) bool { return name == "peers" }
		s.Parts = slices.DeleteFunc(slices.Clone(s.Parts), isPeers)
	}
	slices.Sort(s.Callers)
	s.Callers = slices.Compact(s.Callers)
	return s, s.check(flags.Args())
}

func (s *settings) flags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("bench/run", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.StringSliceVar(&s.Parts, "parts", partNames, "measure the parts with these `NAMES`")
	flags.BoolVar(&s.NoPeers, "no-peers", false, "leave out the part that needs OPA and Cerbos")
	flags.IntSliceVar(&s.Callers, "callers", []int{1, 8, 64},
		"measure with each of these `NUMBERS` of callers")
	flags.IntVar(&s.Rounds, "rounds", 5, "take the median of `N` rounds")
	flags.DurationVar(&s.Round, "round", 3*time.Second,
		"how long a round lasts, for each engine and number of callers")
	flags.DurationVar(&s.WarmUp, "warm-up", time.Second,
		"how long an engine works before each round")
	flags.IntVar(&s.GOGC, "gogc", 400, "the GOGC of every engine")
	flags.Uint64Var(&s.Seed, "seed", 1, "the seed of the incidents")
	flags.BoolVar(&s.Quick, "quick", false,
		"check every verdict, in rounds too small to measure anything")
	flags.StringVar(&s.JSON, "json", "", "write the raw rounds to `FILE`")
	flags.StringVar(&s.Profiles, "profiles", "", "keep a CPU profile of each Interlock server in `DIR`")
	flags.StringVar(&s.Scratch, "scratch", "/var/tmp",
		"keep ledgers and logs under `DIR`, on the disk to be measured")
	flags.StringVar(&s.Bin, "bin", "", "the `DIR` of interlock, opa, cerbos and floor")
	flags.StringVar(&s.Postgres, "postgres", "", "the `DIR` of PostgreSQL's programs")
	flags.StringVar(&s.Commit, "commit", "", "the `COMMIT` that interlock was built from")
	return flags
}

// shrink sets the sizes of --quick, but for those that a flag gave.
func (s *settings) shrink(flags *pflag.FlagSet) {
	s.Cases = 1024
	s.LongRun = 20
	s.SmallLedger = 2000
	if !flags.Changed("rounds") {
		s.Rounds = 1
	}
	if !flags.Changed("round") {
		s.Round = 200 * time.Millisecond
	}
	if !flags.Changed("warm-up") {
		s.WarmUp = 0
	}
}

func (s settings) check(args []string) error {
	for _, name := range s.Parts {
		if parts[name] == nil {
			return fmt.Errorf("there is no part %q\nhint: the parts are %s",
				name, strings.Join(partNames, ", "))
		}
	}
	switch {
	case len(args) > 0:
		return fmt.Errorf("%q is not a flag\nhint: see --help", args[0])
	case s.Bin == "" || s.Postgres == "" || s.JSON == "":
		return errors.New("--bin, --postgres and --json are needed\nhint: bench/run supplies them")
	case s.Rounds < 1 || s.Round <= 0:
		return errors.New("--rounds and --round must be above 0")
	case s.Callers[0] < 1 || s.mostCallers() > s.Cases:
		return fmt.Errorf("--callers must be from 1 to %d", s.Cases)
	}
	return nil
}

func (s settings) mostCallers() int { return slices.Max(s.Callers) }
