package main

import (
	"encoding/json"
	"os"
	"time"

	"example.com/interlock/bench/internal/load"
)

// A report is all that a run of the benchmark found, and what it ran on.
type report struct {
	Started  time.Time         `json:"started"`
	Hardware hardware          `json:"hardware"`
	Versions map[string]string `json:"versions"`
	Settings settings          `json:"settings"`
	Parts    []comparison      `json:"parts"`
}

// A comparison is a part, measured.
type comparison struct {
	Name    string   `json:"name"`
	Title   string   `json:"title"`
	Callers []int    `json:"callers"`
	Series  []series `json:"engines"`
}

// A series is a subject's rounds, in order.
type series struct {
	Name     string  `json:"name"`
	Recorded int     `json:"recorded_decisions,omitempty"` // warm-ups included
	Rounds   []round `json:"rounds"`
}

func newReport(s settings) (*report, error) {
	started := time.Now().UTC()
	machine, err := findHardware(s.Scratch)
	if err != nil {
		return nil, err
	}
	versions, err := findVersions(s)
	if err != nil {
		return nil, err
	}
	return &report{Started: started, Hardware: machine, Versions: versions, Settings: s}, nil
}

func (r *report) save(path string) error {
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o644)
}

// values returns a figure of each round that had so many callers.
func (s series) values(callers int, figure func(round) float64) (values []float64) {
	for _, r := range s.Rounds {
		if r.Callers == callers {
			values = append(values, figure(r))
		}
	}
	return values
}

func (s series) median(callers int, figure func(round) float64) float64 {
	return load.Median(s.values(callers, figure))
}
