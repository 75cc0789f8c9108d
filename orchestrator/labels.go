package orchestrator

import (
	"encoding/json"

	"google.golang.org/protobuf/proto"

	pb "example.com/interlock/proto/interlock/v1"
)

// setProgress takes in a reply's progress, and returns the labels that are new in it.
func (r *run) setProgress(progress *pb.Progress) []*pb.Label {
	had := len(r.progress.GetLabels())
	r.progress = progress
	labels := progress.GetLabels()
	return labels[min(had, len(labels)):]
}

// progressForModel gives each label by its name alone. The rest names the run, and a model
// that knew its id could act in it.
func progressForModel(progress *pb.Progress) json.RawMessage {
	if progress.GetLabels() == nil {
		return protoJSON(progress)
	}
	shown := proto.CloneOf(progress)
	for i, l := range shown.Labels {
		shown.Labels[i] = &pb.Label{Name: l.Name}
	}
	return protoJSON(shown)
}
