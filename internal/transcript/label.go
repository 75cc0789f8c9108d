package transcript

import (
	pb "example.com/interlock/proto/interlock/v1"
)

// Labels prints the labels that a run has, and what gave it each.
func (p *Printer) Labels(labels []*pb.Label) {
	for _, l := range labels {
		p.Line("LABEL %s: from %s", l.Name, l.Giver())
	}
}

// NewLabels prints the labels that a run has just been given.
func (p *Printer) NewLabels(labels []*pb.Label) {
	for _, l := range labels {
		p.Line("NEW LABEL %s: from %s", l.Name, l.Giver())
	}
}
