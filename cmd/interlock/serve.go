package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"example.com/interlock/internal/cli"
	"example.com/interlock/server"
)

// off is the value of --http that serves none.
const off = "off"

// serving is the command line of interlock serve.
type serving struct {
	target              cli.Target
	listen, http, packs string
	level               zapcore.Level
	tls                 cli.ServerTLS
	shelf               *cli.Shelf
	config              server.Config
	web                 server.HTTPConfig
}

func serveCommand() *cobra.Command {
	o := new(serving)
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the API and the console until interrupted",
		Long: `Serve the API over gRPC and HTTP, and the console, until interrupted.
The first start writes the operator's token to the data folder.

An address that other machines can reach needs an agent's token to exist, and either
TLS or --behind-proxy. SIGHUP reads the packs and the certificate again.`,
		Example: `  interlock serve
  interlock serve --packs ./packs --data /var/lib/interlock
  interlock serve --listen :7420 --http :7421 --tls-cert server.pem --tls-key server.key`,
		Args:        cli.Args(0, 0),
		Annotations: map[string]string{cli.TakesHangups: "yes"},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := o.prepare(cmd); err != nil {
				return err
			}
			return o.serve(cmd)
		},
	}
	o.target.DataFlag(cmd)
	o.tls.Flags(cmd)
	flags, limits := cmd.Flags(), &o.config.Limits
	flags.StringVar(&o.listen, "listen", "127.0.0.1:7420", "the `ADDR` to serve gRPC on")
	flags.StringVar(&o.http, "http", "127.0.0.1:7421", "the `ADDR` to serve HTTP on, or off, which it is if only --listen is given")
	flags.StringVar(&o.web.PublicURL, "public-url", "", "the `URL` at which people reach the HTTP address, such as https://interlock.example.com")
	flags.StringVar(&o.web.WebhookURL, "webhook", "", "post to `URL` when a human is needed, signed with $INTERLOCK_WEBHOOK_SECRET; also $INTERLOCK_WEBHOOK")
	flags.BoolVar(&o.config.BehindProxy, "behind-proxy", false, "other machines reach the server through a proxy that provides TLS")
	flags.StringVar(&o.packs, "packs", "", "serve the pack in `DIR`, or each pack in its folders, beside the shipped ones, and follow changes")
	flags.Float64Var(&limits.Rate, "max-rate", 0, "let a caller make `N` calls a second; 0 is no limit, here and below")
	flags.IntVar(&limits.OpenRuns, "max-runs", 10_000, "let a caller have `N` runs open")
	flags.IntVar(&limits.PendingApprovals, "max-approvals", 1000, "let a caller have `N` approvals pending")
	flags.IntVar(&limits.Watchers, "max-watchers", 1000, "let a caller have `N` watches and waits open")
	flags.IntVar(&limits.Calls, "max-calls", 1024, "work on `N` calls at once, of which one caller can have half")
	flags.IntVar(&o.config.RunCacheBytes, "run-cache-bytes", 24<<20, "keep the state of runs in `N` bytes of memory, besides the largest run; 0 is the default")
	flags.TextVar(&o.level, "log-level", zapcore.InfoLevel, "the `LEVEL` to log from: debug, info, warn or error; debug logs every call")
	flags.SortFlags = false
	return cmd
}

// prepare finds the mistakes that it can before anything is opened.
func (o *serving) prepare(cmd *cobra.Command) (err error) {
	if cmd.Flag("listen").Changed && !cmd.Flag("http").Changed {
		o.http = off // a second server on this machine would find its address taken
	}
	if l := o.config.Limits; !(l.Rate >= 0) || min(l.OpenRuns, l.PendingApprovals, l.Watchers, l.Calls) < 0 {
		return cli.Usage(cmd, errors.New("a limit is a number above 0, or 0 for none"))
	}
	o.web.WebhookURL, o.web.WebhookSecret = cmp.Or(o.web.WebhookURL, os.Getenv("INTERLOCK_WEBHOOK")), os.Getenv("INTERLOCK_WEBHOOK_SECRET")
	if o.http == off && o.web.PublicURL+o.web.WebhookURL != "" {
		return cli.Usage(cmd, errors.New("--public-url and a webhook need --http"))
	}
	o.config.DataDir, o.config.Store, o.config.Logger = o.target.Data, o.target.StoreURL(), cli.Logger(cmd.ErrOrStderr(), o.level)
	if o.config.TLS, err = o.tls.Config(); err != nil {
		return err
	}
	if o.shelf, err = cli.OpenShelf(o.packs); err != nil {
		return err
	}
	o.config.Packs = o.shelf.Packs()
	return nil
}

func (o *serving) serve(cmd *cobra.Command) (err error) {
	ctx, log := cmd.Context(), o.config.Logger
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	flush, err := traceIfAsked(ctx, &o.config)
	if err != nil {
		return err
	}
	defer flush()
	s, err := server.New(ctx, o.config)
	if err != nil {
		return err
	}
	stops := []func(context.Context) error{s.Stop}
	defer func() {
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), cli.StopTimeout)
		defer cancel()
		for _, stop := range stops {
			err = errors.Join(err, stop(grace))
		}
	}()
	follower := o.shelf.Follower(s, log)

	failed := make(chan error, 2)
	l, err := listen(s, "--listen", o.listen)
	if err != nil {
		return err
	}
	go func() { failed <- s.Serve(l) }()
	if o.http != off {
		l, err := listen(s, "--http", o.http)
		if err != nil {
			return err
		}
		h, err := s.NewHTTP(l, o.web)
		if err != nil {
			return err
		}
		stops = append(stops, h.Stop)
		go func() { failed <- h.Serve() }()
		log.Info("serving HTTP", zap.Stringer("address", l.Addr()), zap.String("url", h.URL()))
		if cli.Terminal(cmd.ErrOrStderr()) { // a log must not hold a way in
			cli.Note(cmd.ErrOrStderr(), "Sign in to the console with this link, which works once: %s", h.SignInLink("/"))
		}
	}
	log.Info("listening", zap.Stringer("address", l.Addr()), zap.String("data", o.config.DataDir), zap.Bool("tls", o.config.TLS != nil))

	defer log.Info("stopping")
	for polls := time.Tick(cli.PollInterval); ; {
		select {
		case <-polls:
			follower.Poll(ctx)
		case <-hangups:
			follower.Reload(ctx)
			if err := o.tls.Reload(); err != nil {
				log.Error("the certificate did not load, so the old one stays", zap.Error(err))
			}
		case err := <-failed:
			return err
		case <-ctx.Done():
			return nil
		}
	}
}

// listen opens an address, unless the server would refuse to serve on it.
func listen(s *server.Server, flag, address string) (net.Listener, error) {
	addr, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%s: %w\nhint: write it like 127.0.0.1:7420", flag, err)
	}
	if err := s.CheckAddress(addr); err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	l, err := net.ListenTCP("tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("%w\nhint: stop what is using the address, or choose another with %s", err, flag)
	}
	return l, nil
}
