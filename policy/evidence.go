package policy

import (
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/policy/internal/evidence"
	"example.com/interlock/policy/internal/secret"
	pb "example.com/interlock/proto/interlock/v1"
)

// Sanitize returns what a model may see of the run's evidence, and why it may
// not see the rest.
func (r *Run) Sanitize() *pb.SanitizeResponse {
	bundle := r.bundle()
	return &pb.SanitizeResponse{
		Bundle:           bundle,
		RejectedEventIds: bundle.RejectedEventIds,
		Withholdings:     r.evidence.Withholdings(),
	}
}

// Retrieve returns the runbooks whose condition holds or errors, and then
// keyword matches as far as the pack's limit leaves room.
func (r *Run) Retrieve() *pb.RetrieveResponse {
	return &pb.RetrieveResponse{Runbooks: r.runbooks.Retrieved()}
}

// bundle is everything that a model may see now.
func (r *Run) bundle() *pb.Bundle {
	bundle := r.evidence.Bundle()
	bundle.IncidentId = r.incidentID
	bundle.RetrievedRunbooks = r.runbooks.Retrieved()
	return bundle
}

// AddEvidence adds evidence to an open run.
func (r *Run) AddEvidence(req *pb.AddEvidenceRequest, now time.Time) (*pb.AddEvidenceResponse, error) {
	if err := r.checkOpen(now); err != nil {
		return nil, err
	}
	items := req.GetEvents()
	if req.GetPayload() != nil {
		payload, err := r.pack.readPayload("payload", req.Payload)
		if err != nil {
			return nil, err
		}
		items = slices.Concat(items, payload.Items)
	}
	return r.addEvidence(items, now)
}

func (r *Run) addEvidence(items []*structpb.Struct, now time.Time) (*pb.AddEvidenceResponse, error) {
	sealer := r.sealer()
	sorted, err := r.sort("events", evidence.Delivery{Sent: items}, sealer)
	if err != nil {
		return nil, err
	}
	labels := labeller{run: r}
	labels.giveForEvidence(sorted, r.principal)
	sorted.Evidence.NewLabels = labels.given
	r.record(&pb.Event{
		Body:     &pb.Event_Evidence{Evidence: sorted.Evidence},
		Withheld: sealer.WithPrints(sorted.Withheld),
	}, now)
	sorted.Evidence.Added.RetrievedRunbooks = r.runbooks.Retrieved()
	return &pb.AddEvidenceResponse{
		Added:        sorted.Evidence.Added,
		Withholdings: sorted.Evidence.Withholdings,
		Progress:     r.progress(),
	}, nil
}

// sort seals the items in a field of a request, and decides what the run admits of them.
func (r *Run) sort(field string, d evidence.Delivery, sealer *secret.Sealer) (evidence.Sorted, error) {
	if err := r.checkHasKey(); err != nil {
		return evidence.Sorted{}, err
	}
	d.Sent = r.pack.catalog.WithIDs(d.Sent, r.sequence+1)
	d.Sealed = sealer.Items(d.Sent)
	d.Replayed = r.replaying
	sorted, err := r.evidence.Sort(d)
	return sorted, inField(field, err)
}
