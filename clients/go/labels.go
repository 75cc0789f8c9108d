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

// knownLabels are those that any reply has listed. The replies of calls that overlap can come in
// any order, but labels only grow, and only one that is in doubt gives way.
type knownLabels struct {
	mu  sync.Mutex
	all []*pb.Label
}

func (k *knownLabels) update(progress *pb.Progress) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, label := range progress.GetLabels() {
		i := slices.IndexFunc(k.all, func(known *pb.Label) bool { return known.Name == label.Name })
		switch {
		case i < 0:
			k.all = append(k.all, label)
		case k.all[i].InDoubt && !label.InDoubt:
			k.all[i] = label
		}
	}
}
