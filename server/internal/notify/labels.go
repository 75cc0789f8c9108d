package notify

import (
	"strings"

	pb "example.com/interlock/proto/interlock/v1"
)

// A label is one of a run's, and the call that gave it. The id of an item of evidence is
// left out, since an outsider may have chosen it.
type label struct {
	Name       string `json:"name"`
	RunID      string `json:"run_id"`
	DecisionID string `json:"decision_id,omitempty"`
	Action     string `json:"action,omitempty"`
	Source     string `json:"source,omitempty"`
}

func labelsOf(approval *pb.Approval) (labels []label) {
	for _, l := range approval.GetLabels() {
		labels = append(labels, label{
			Name:       l.Name,
			RunID:      l.RunId,
			DecisionID: l.DecisionId,
			Action:     l.Action,
			Source:     l.Source,
		})
	}
	return labels
}

// describeLabels returns a sentence to follow another, or "" if there are no labels.
func describeLabels(labels []label) string {
	if labels == nil {
		return ""
	}
	var parts []string
	for _, l := range labels {
		parts = append(parts, inert(l.Name)+" (from "+inert(l.giver())+")")
	}
	return " The run is labelled " + strings.Join(parts, ", ") + "."
}

func (l label) giver() string {
	switch {
	case l.Action != "":
		return l.Action
	case l.Source != "":
		return "source " + l.Source
	}
	return "its evidence"
}
