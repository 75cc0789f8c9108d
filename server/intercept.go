package server

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// guarded registers services with every method behind its rule. It wraps their
// handlers because a unary interceptor would run only once the request is
// decoded, and a stranger or a flood must be refused before that.
type guarded struct {
	*grpc.Server
	service *service
}

func (g guarded) RegisterService(plain *grpc.ServiceDesc, impl any) {
	desc := *plain
	desc.Methods, desc.Streams = slices.Clone(desc.Methods), slices.Clone(desc.Streams)
	for i, m := range plain.Methods {
		method := g.service.method("/" + desc.ServiceName + "/" + m.MethodName)
		desc.Methods[i].Handler = func(srv any, ctx context.Context, recv func(any) error, _ grpc.UnaryServerInterceptor) (resp any, err error) { //nolint:revive // gRPC's signature
			err = method.intercept(ctx, recv, func(c *call) (err error) {
				resp, err = m.Handler(srv, c.ctx, c.receive, nil)
				return err
			})
			return resp, err
		}
	}
	for i, m := range plain.Streams {
		method := g.service.method("/" + desc.ServiceName + "/" + m.StreamName)
		desc.Streams[i].Handler = func(srv any, stream grpc.ServerStream) error {
			return method.intercept(stream.Context(), stream.RecvMsg, func(c *call) error {
				return m.Handler(srv, guardedStream{stream, c})
			})
		}
	}
	g.Server.RegisterService(&desc, impl)
}

// A method is an RPC and its rule.
type method struct {
	rule
	service    *service
	name, verb string
}

func (s *service) method(name string) *method {
	return &method{rule: rules[name], service: s, name: name, verb: "call " + path.Base(name)}
}

// A call is one use of a method.
type call struct {
	*method
	ctx    context.Context
	caller *caller
	recv   func(any) error
	bytes  int // that it holds of the server's pool
}

// intercept admits a call, runs it, and turns whatever goes wrong into a status.
func (m *method) intercept(ctx context.Context, recv func(any) error, handle func(*call) error) (err error) {
	s, c, start := m.service, &call{method: m, ctx: ctx, recv: recv}, time.Now()
	defer func() {
		if p := recover(); p != nil {
			// The value of a panic may quote evidence. Its type and stack cannot.
			s.log.Error("panic", zap.String("method", m.name), zap.String("type", fmt.Sprintf("%T", p)), zap.Stack("stack"))
			err = statusOf(errInternal)
		}
		c.report(err, time.Since(start))
	}()
	return s.status(ctx, m.name, c.run(handle))
}

func (c *call) run(handle func(*call) error) (err error) {
	s := c.service
	if c.public {
		c.caller = s.stranger
	} else if c.caller, err = s.callers.identify(c.ctx, metadata.ValueFromIncomingContext(c.ctx, "authorization")); err != nil {
		return err
	}
	if err := c.caller.among(c.who, c.verb); err != nil {
		return err
	}
	if err := s.admit(c.caller, c.rule); err != nil {
		return err
	}
	defer s.release(c.caller, c.rule)
	c.ctx = context.WithValue(c.ctx, callerKey{}, c.caller)
	if c.waits {
		return c.wait(handle)
	}
	defer s.working.begin()()
	defer func() { s.bytes.give(&c.caller.bytes, c.bytes) }()
	return handle(c)
}

// wait runs a call that may outlast its caller's token.
func (c *call) wait(handle func(*call) error) error {
	var end context.CancelFunc
	c.ctx, end = context.WithCancel(c.ctx)
	defer end()
	defer context.AfterFunc(c.caller.welcome, end)()
	err := handle(c)
	if dismissed := context.Cause(c.caller.welcome); dismissed != nil {
		return dismissed
	}
	return err
}

func (c *call) report(err error, took time.Duration) {
	c.service.metrics.calls.WithLabelValues(strings.TrimPrefix(c.name, "/"), status.Code(err).String()).Observe(took.Seconds())
	if line := c.service.log.Check(zap.DebugLevel, "call"); line != nil {
		name := ""
		if c.caller != nil {
			name = c.caller.Name
		}
		line.Write(zap.String("method", c.name), zap.String("caller", name), zap.Stringer("code", status.Code(err)), zap.Duration("took", took))
	}
}

type guardedStream struct {
	grpc.ServerStream
	call *call
}

func (s guardedStream) Context() context.Context { return s.call.ctx }
func (s guardedStream) RecvMsg(req any) error    { return s.call.receive(req) }

func (s guardedStream) SendMsg(resp any) error {
	if dismissed := context.Cause(s.call.caller.welcome); dismissed != nil {
		return dismissed
	}
	return s.ServerStream.SendMsg(resp)
}
