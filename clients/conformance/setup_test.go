package conformance_test

import (
	"context"
	"net"
	"os"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"

	"example.com/interlock/internal/datadir"
	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server"
)

// A service is a real server with the packs of the cases, on two loopback ports.
type service struct {
	conn  *grpc.ClientConn
	url   string
	token string // the operator's
}

func serve(t *testing.T) *service {
	data := t.TempDir()
	packs := []*policy.Pack{
		must(policy.Compile(pack, os.DirFS("pack"))),
		must(policy.Compile("records", os.DirFS("records"))),
	}
	s := must(server.New(t.Context(), server.Config{DataDir: data, Packs: packs}))
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	httpListener := must(net.Listen("tcp", "127.0.0.1:0"))
	httpServer := must(s.NewHTTP(httpListener, server.HTTPConfig{}))
	go func() { _ = s.Serve(listener) }() // a failure shows in the calls
	go func() { _ = httpServer.Serve() }()
	plaintext := grpc.WithTransportCredentials(insecure.NewCredentials())
	conn := must(grpc.NewClient(listener.Addr().String(), plaintext))
	t.Cleanup(func() {
		if err := conn.Close(); err != nil {
			t.Error(err)
		}
		if err := s.Stop(context.Background()); err != nil {
			t.Error(err)
		}
		if err := httpServer.Stop(context.Background()); err != nil {
			t.Error(err)
		}
	})
	return &service{conn: conn, url: httpServer.URL(), token: must(datadir.Dir(data).Token())}
}

// answer has the operator do as a call says, and reports whether they answered.
func (s *service) answer(t *testing.T, approvalID, operator string) bool {
	if operator == "" {
		return false
	}
	ctx := metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer "+s.token)
	req := &pb.ResolveApprovalRequest{ApprovalId: approvalID, Approve: operator == "approves"}
	if _, err := pb.NewPolicyServiceClient(s.conn).ResolveApproval(ctx, req); err != nil {
		t.Error(err)
	}
	return true
}
