package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/adrg/xdg"
	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"

	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server"
)

// StopTimeout is how long a stopping server lets calls finish.
const StopTimeout = 5 * time.Second

// A Target is where a command finds its server.
type Target struct {
	// Server is an address. If it is empty the command runs a server of its own.
	Server string
	Data   string
	store  string
	tls    clientTLS
}

// StoreURL says where the ledger is. Empty means in the data folder.
func (t Target) StoreURL() string { return cmp.Or(t.store, os.Getenv("INTERLOCK_STORE")) }

// DataFlag adds --data and --store to cmd and its subcommands.
func (t *Target) DataFlag(cmd *cobra.Command) {
	// The variable is not the flag's default, because help would print its password.
	cmd.PersistentFlags().StringVar(&t.store, "store", "", "keep the ledger at `URL`, postgres://... or sqlite:PATH, not in the data folder; also $INTERLOCK_STORE")
	cmd.PersistentFlags().StringVar(&t.Data, "data", cmp.Or(os.Getenv("INTERLOCK_DATA"), filepath.Join(xdg.StateHome, "interlock")),
		"the `DIR` that holds the ledger, token and key; also $INTERLOCK_DATA")
}

// Flags adds --server, the flags for its TLS, and those of DataFlag to cmd and its subcommands.
func (t *Target) Flags(cmd *cobra.Command) *cobra.Command {
	t.DataFlag(cmd)
	t.tls.flags(cmd)
	cmd.PersistentFlags().StringVar(&t.Server, "server", "", "use the server at `ADDR`, such as 127.0.0.1:7420, in place of one in this process")
	return cmd
}

// Logger logs to w: for a person if it is a terminal, and as JSON otherwise.
func Logger(w io.Writer, level zapcore.Level) *zap.Logger {
	config := zap.NewProductionEncoderConfig()
	config.EncodeTime = zapcore.ISO8601TimeEncoder
	encoder := zapcore.NewJSONEncoder(config)
	if Terminal(w) {
		encoder = zapcore.NewConsoleEncoder(config)
	}
	return zap.New(zapcore.NewCore(encoder, zapcore.Lock(zapcore.AddSync(w)), level))
}

// A Conn is a connection to a server. Its own calls are an agent's, and it is the
// grpc.ClientConnInterface that the Go client takes.
type Conn struct {
	pb.PolicyServiceClient
	bearer
	operatorToken string
	target        Target
	embedded      *server.Server
	console       *server.HTTP
}

// Connect reaches the target, with the tokens in the environment. A server in
// this process serves packs, and needs no token; any other must have the same
// revision of those that came from a folder.
func (t Target) Connect(cmd *cobra.Command, packs ...*Pack) (c *Conn, err error) {
	token, agentErr := tokenFrom(agentVariable)
	operatorToken, operatorErr := tokenFrom(operatorVariable)
	if err := errors.Join(agentErr, operatorErr); err != nil {
		return nil, err
	}
	if t.Server == "" {
		c, err = t.embed(cmd, packs)
	} else {
		c, err = t.remote()
	}
	if err != nil {
		return nil, err
	}
	if token == "" && c.embedded != nil {
		token = c.embedded.LocalAgentToken()
	}
	c.token, c.operatorToken, c.hint = token, operatorToken, t.agentHint(packs)
	for _, p := range packs {
		if err := c.serves(cmd.Context(), p); err != nil {
			c.Close()
			return nil, err
		}
	}
	return c, nil
}

func (t Target) embed(cmd *cobra.Command, packs []*Pack) (*Conn, error) {
	if t.tls != (clientTLS{}) {
		return nil, Usage(cmd, errors.New("the flags for TLS need --server"))
	}
	config := server.Config{DataDir: t.Data, Store: t.StoreURL(), Logger: Logger(cmd.ErrOrStderr(), zap.WarnLevel)}
	for _, p := range packs {
		config.Packs = append(config.Packs, p.Pack)
	}
	return Embed(cmd.Context(), config)
}

func (t Target) remote() (*Conn, error) {
	if _, port, err := net.SplitHostPort(t.Server); err != nil || strings.HasPrefix(port, "/") {
		return nil, fmt.Errorf("--server %s is not HOST:PORT; write it like 127.0.0.1:7420", t.Server)
	}
	if t.store != "" {
		return nil, errors.New("the server at --server has a store of its own\nhint: leave out --store")
	}
	transport, err := t.tls.credentials(t.Server)
	if err != nil {
		return nil, err
	}
	c := &Conn{target: t}
	return c, c.dial(t.Server, grpc.WithTransportCredentials(transport))
}

// Embed starts a server in this process, on no port, and connects to it.
func Embed(ctx context.Context, config server.Config) (*Conn, error) {
	s, err := server.New(ctx, config)
	if err != nil {
		text := err.Error()
		if config.Store == "" && !strings.Contains(text, "\nhint: ") {
			text += "\nhint: choose another data folder with --data DIR"
		}
		return nil, callError{status.New(codes.Unavailable, err.Error()), text}
	}
	listener := bufconn.Listen(1 << 16)
	go func() { _ = s.Serve(listener) }() // it ends only at Stop
	c := &Conn{target: Target{Data: config.DataDir}, embedded: s}
	err = c.dial("embedded", grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
		return listener.DialContext(ctx)
	}))
	if err != nil {
		return nil, errors.Join(err, s.Stop(ctx))
	}
	return c, nil
}

func (c *Conn) dial(address string, options ...grpc.DialOption) (err error) {
	c.conn, err = grpc.NewClient("passthrough:///"+address, append(options,
		grpc.WithNoProxy(), grpc.WithConnectParams(connectParams), grpc.WithKeepaliveParams(keepaliveParams),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxResponseBytes)),
		grpc.WithUnaryInterceptor(c.unary), grpc.WithStreamInterceptor(c.stream),
	)...)
	c.PolicyServiceClient = pb.NewPolicyServiceClient(&c.bearer)
	return err
}

func (c *Conn) serves(ctx context.Context, p *Pack) error {
	if err := c.mayUse(ctx, p); err != nil {
		return err
	}
	if p.Shipped || c.embedded != nil {
		return nil
	}
	served, err := c.ListPacks(ctx, new(pb.ListPacksRequest))
	if err != nil {
		return err
	}
	for _, info := range served.Packs {
		if info.Revision == p.Info().Revision {
			return nil
		}
	}
	return fmt.Errorf("the server at %s does not have the policy in %s\nhint: start it with --packs %[2]s, or name its pack instead of the folder", c.target.Server, p.Dir)
}

// Console serves the console of this process's own server on a free port, until Close.
func (c *Conn) Console() (_ *server.HTTP, err error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		c.console, err = c.embedded.NewHTTP(l, server.HTTPConfig{})
	}
	if err != nil {
		return nil, err
	}
	go func() { _ = c.console.Serve() }() // it ends only at Stop
	return c.console, nil
}

// Close ends the connection, and the server if it is this process's own.
func (c *Conn) Close() {
	_ = c.conn.Close()
	if c.embedded != nil {
		ctx, cancel := context.WithTimeout(context.Background(), StopTimeout)
		defer cancel()
		_ = c.embedded.Stop(ctx) // every answer was durable before it was given
		if c.console != nil {
			_ = c.console.Stop(ctx)
		}
	}
}
