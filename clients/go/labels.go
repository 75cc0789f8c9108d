package interlock

import (
	"slices"
	"sync"

	pb "example.com/interlock/proto/interlock/v1"
)

// Labels returns the run's labels in the order in which it got them, as of the latest reply to
// this Run. Each says which call gave it. They name the run, so keep them from the model.
func (r *Run) Labels() []*pb.Label {
	r.labels.mu.Lock()
	defer r.labels.mu.Unlock()
	return slices.Clone(r.labels.all)
}

// knownLabels are the most that any reply has listed. Labels only grow, and the replies of
// calls that overlap can come in any order.
type knownLabels struct {
	mu  sync.Mutex
	all []*pb.Label
}

func (k *knownLabels) update(progress *pb.Progress) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if labels := progress.GetLabels(); len(labels) > len(k.all) {
		k.all = labels
	}
}
