package console

import (
	"net/http"
	"net/url"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"example.com/interlock/internal/document"
	pb "example.com/interlock/proto/interlock/v1"
)

// A trial is a proposal that a visitor tries against a pack. It records nothing.
type trial struct {
	// Form is what they typed.
	Form   url.Values
	Answer *pb.ValidateResponse
	// Fault says why there is no answer.
	Fault string
}

func (c *Console) tryProposal(v *visit) error {
	p, err := c.pack(v)
	if err != nil {
		return err
	}
	status := http.StatusOK
	p.Trial.Form = v.PostForm
	p.Trial.Answer, err = c.validateForm(v, p.Name)
	if err != nil {
		fault := problemOf(err)
		status = fault.status
		p.Trial.Fault = fault.message
	}
	c.render(v, status, "pack", view{Title: p.Name, Section: "packs", Body: p})
	return nil
}

func (c *Console) validateForm(v *visit, pack string) (*pb.ValidateResponse, error) {
	req, err := trialRequest(pack, v.PostForm)
	if err != nil {
		return nil, problem{http.StatusBadRequest, err.Error()}
	}
	return c.client.Validate(v.ctx, req)
}

func trialRequest(pack string, form url.Values) (*pb.ValidateRequest, error) {
	typed := func(name string) string {
		return strings.TrimSpace(strings.TrimPrefix(form.Get(name), "\ufeff"))
	}
	proposal := &pb.Proposal{
		Action:      typed("action"),
		Target:      typed("target"),
		Rationale:   typed("rationale"),
		RunbookId:   typed("runbook"),
		EvidenceIds: strings.Fields(strings.ReplaceAll(form.Get("evidence"), ",", " ")),
	}
	if arguments := typed("arguments"); arguments != "" {
		proposal.Arguments = new(structpb.Struct)
		if err := document.Message("Arguments", arguments, proposal.Arguments); err != nil {
			return nil, err
		}
	}
	req := &pb.ValidateRequest{Pack: pack, Input: &pb.ValidateRequest_Proposal{Proposal: proposal}}
	if principal := typed("principal"); principal != "" {
		req.Principal = new(structpb.Struct)
		if err := document.Message("Principal", principal, req.Principal); err != nil {
			return nil, err
		}
	}
	if source := typed("incident"); source != "" {
		incident, err := document.Incident("Incident", source)
		if err != nil {
			return nil, err
		}
		req.Incident = incident
	}
	return req, nil
}
