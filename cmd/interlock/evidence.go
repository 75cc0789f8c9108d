package main

import (
	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"example.com/interlock/internal/transcript"
	pb "example.com/interlock/proto/interlock/v1"
)

func sanitizeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "sanitize --pack NAME|DIR --incident FILE",
		Short:   "Show what a model may see of an incident, and why not the rest",
		Example: "  interlock sanitize --pack mars --incident incident.json --json",
	}
	q := new(query)
	q.bind(cmd, q.sanitize)
	return cmd
}

func (q *query) sanitize(
	cmd *cobra.Command, client pb.PolicyServiceClient, out *transcript.Printer,
) (proto.Message, error) {
	req := &pb.SanitizeRequest{RunId: q.runID, Pack: q.pack, Incident: q.incident, Principal: q.principal}
	resp, err := client.Sanitize(cmd.Context(), req)
	if err != nil {
		return nil, err
	}
	out.Evidence(resp.Bundle, resp.Withholdings)
	return resp, out.JSON(resp.Bundle)
}

var matchDescriptions = map[pb.Match]string{
	pb.Match_MATCH_CONDITION: "its condition holds",
	pb.Match_MATCH_ERROR:     "its condition errors, so it only prohibits",
	pb.Match_MATCH_KEYWORDS:  "keywords only, so it permits nothing",
}

func retrieveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "retrieve --pack NAME|DIR --incident FILE",
		Short:   "List the runbooks for an incident, best first",
		Example: "  interlock retrieve --pack mars --incident incident.json",
	}
	q := new(query)
	q.bind(cmd, q.retrieve)
	return cmd
}

func (q *query) retrieve(
	cmd *cobra.Command, client pb.PolicyServiceClient, out *transcript.Printer,
) (proto.Message, error) {
	req := &pb.RetrieveRequest{RunId: q.runID, Pack: q.pack, Incident: q.incident, Principal: q.principal}
	resp, err := client.Retrieve(cmd.Context(), req)
	if err != nil {
		return nil, err
	}
	if len(resp.Runbooks) == 0 {
		out.Line("No runbook holds or matches.")
	}
	for _, rb := range resp.Runbooks {
		out.Line("%s: %s (%s; score %d)", rb.Id, rb.Title, matchDescriptions[rb.Match], rb.Score)
		if rb.Error != nil {
			out.Reasons("", []*pb.Reason{rb.Error})
		}
	}
	return resp, nil
}
