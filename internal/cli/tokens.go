package cli

import (
	"context"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"example.com/interlock/internal/datadir"
	"example.com/interlock/internal/document"
	pb "example.com/interlock/proto/interlock/v1"
)

// Tokens come from the environment, because other users can read a command line.
const (
	agentVariable    = "INTERLOCK_TOKEN"
	operatorVariable = "INTERLOCK_OPERATOR_TOKEN"

	operatorHint = "set " + operatorVariable + " to an operator's token, or on the server's machine name its data folder with --data DIR"
	localHint    = "unset " + agentVariable + ": without --server, a command needs no token"
	staleHint    = "unset " + agentVariable + ", or set " + operatorVariable + " to an operator's token"
)

// A bearer makes calls that carry a token, or none if it is empty.
type bearer struct {
	conn  *grpc.ClientConn
	token string
	hint  string // for when the server does not take it
}

func tokenFrom(variable string) (string, error) {
	token := strings.TrimSpace(os.Getenv(variable))
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", fmt.Errorf("%s is not one word of ASCII\nhint: set it to the token's text alone", variable)
	}
	return token, nil
}

// agentHint says what to do when the server turns away the agent that would use the packs.
func (t Target) agentHint(packs []*Pack) string {
	if t.Server == "" {
		return localHint
	}
	pack := "PACK"
	if len(packs) > 0 {
		pack = packs[0].Info().Name
	}
	return fmt.Sprintf("set %s to an agent's token, which an operator makes with: "+
		"interlock tokens create NAME --role agent --pack %s --server %s", agentVariable, pack, t.Server)
}

// mayUse refuses a pack that the agent's token is not for. The server hides such a
// pack, so without this check it would seem to be missing.
func (c *Conn) mayUse(ctx context.Context, p *Pack) error {
	if c.token == "" {
		return nil
	}
	who, err := c.GetCaller(ctx, new(pb.GetCallerRequest))
	if err != nil {
		return err
	}
	scope := who.Token.GetPacks()
	if len(scope) == 0 || slices.Contains(scope, p.Info().Name) {
		return nil
	}
	return fmt.Errorf("%s\nhint: %s", document.Choices("the token is not for this pack; it is for", scope), c.hint)
}

// Operator returns a client whose calls carry an operator's or an auditor's
// token: the one set for that, else the agent's if it is not an agent's after
// all, else the data folder's.
func (c *Conn) Operator() (pb.PolicyServiceClient, error) {
	if c.operatorToken != "" {
		return pb.NewPolicyServiceClient(bearer{c.conn, c.operatorToken, operatorHint}), nil
	}
	if c.token != "" {
		client := pb.NewPolicyServiceClient(bearer{c.conn, c.token, staleHint})
		who, err := client.GetCaller(context.Background(), new(pb.GetCallerRequest))
		if err != nil {
			return nil, err
		}
		if who.Token.GetRole() != pb.Role_ROLE_AGENT {
			return client, nil
		}
	}
	if c.target.Server != "" && !loopback(c.target.Server) { // the folder's token is no other machine's to see
		return nil, fmt.Errorf("this needs the operator's token for %s\nhint: set %s", c.target.Server, operatorVariable)
	}
	token, err := datadir.Dir(c.target.Data).Token()
	if err != nil {
		return nil, fmt.Errorf("this needs the operator's token: %w\nhint: %s", err, operatorHint)
	}
	return pb.NewPolicyServiceClient(bearer{c.conn, token, operatorHint}), nil
}

// loopback reports whether a HOST:PORT address is on this machine alone.
func loopback(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	return host == "" || host == "localhost" || net.ParseIP(host).IsLoopback()
}

type hintKey struct{}

func (b bearer) attach(ctx context.Context) context.Context {
	if ctx = context.WithValue(ctx, hintKey{}, b.hint); b.token == "" {
		return ctx
	}
	return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+b.token)
}

// Invoke and NewStream make a grpc.ClientConnInterface.
func (b bearer) Invoke(ctx context.Context, method string, req, resp any, options ...grpc.CallOption) error {
	return b.conn.Invoke(b.attach(ctx), method, req, resp, options...)
}

func (b bearer) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, options ...grpc.CallOption) (grpc.ClientStream, error) {
	return b.conn.NewStream(b.attach(ctx), desc, method, options...)
}

// Call connects to the target, and calls use as an operator. If it need not be
// one, and the server takes no such token that the user has, use calls as an agent.
func (t Target) Call(cmd *cobra.Command, needsOperator bool, use func(pb.PolicyServiceClient) error) error {
	conn, err := t.Connect(cmd)
	if err != nil {
		return err
	}
	defer conn.Close()
	client, err := conn.Operator()
	switch {
	case needsOperator && err != nil:
		return err
	case needsOperator || conn.operatorToken != "":
		return use(client)
	case err == nil:
		if _, err := client.GetCaller(cmd.Context(), new(pb.GetCallerRequest)); pb.ErrorCode(err) != pb.CodeTokenInvalid {
			return use(client)
		}
	}
	return use(conn)
}
