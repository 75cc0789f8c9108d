package toolserver

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A Session is a connection to a tool server. It is safe for concurrent use.
type Session struct {
	client  *mcp.ClientSession
	link    link
	timeout time.Duration

	watchers sync.Map     // of func(progress, total float64), by progress token
	asking   atomic.Int32 // the server's own requests that wait for an answer

	endOnce sync.Once
	ended   chan struct{}
}

// Ended reports whether the session is over.
func (s *Session) Ended() bool {
	select {
	case <-s.ended:
		return true
	default:
		return false
	}
}

// end returns once nothing of the session is left running.
func (s *Session) end() {
	s.endOnce.Do(func() { close(s.ended) })
	s.link.cut()
}

// Close ends the session, and the server if Connect started it.
func (s *Session) Close() {
	// The SDK takes its leave only once every request is answered.
	impatient := time.AfterFunc(stopGrace, s.end)
	defer impatient.Stop()
	_ = s.client.Close()
	s.end()
}

// Ask makes a request. A server that leaves it unanswered for too long is taken
// to hang, and the session is ended. That stops a process, so that it cannot act
// later on a request that was reported as failed.
func Ask[R any](ctx context.Context, s *Session, request func(context.Context, *mcp.ClientSession) (R, error)) (R, error) {
	return await(ctx, s, nil, request)
}

// CallTool is Ask for a tool, whose progress is reported and counts as a sign of life.
func (s *Session) CallTool(ctx context.Context, name string, arguments any, report func(progress, total float64)) (*mcp.CallToolResult, error) {
	token, alive := rand.Text(), make(chan struct{}, 1)
	s.watchers.Store(token, func(progress, total float64) {
		select {
		case alive <- struct{}{}:
		default:
		}
		report(progress, total)
	})
	defer s.watchers.Delete(token)
	params := &mcp.CallToolParams{Meta: mcp.Meta{"progressToken": token}, Name: name, Arguments: arguments}
	defer func() {
		if ctx.Err() != nil {
			go s.probe()
		}
	}()
	return await(ctx, s, alive, func(ctx context.Context, c *mcp.ClientSession) (*mcp.CallToolResult, error) {
		return c.CallTool(ctx, params)
	})
}

func (s *Session) progressed(_ context.Context, req *mcp.ProgressNotificationClientRequest) {
	token, _ := req.Params.ProgressToken.(string)
	if watcher, ok := s.watchers.Load(token); ok {
		watcher.(func(float64, float64))(req.Params.Progress, req.Params.Total)
	}
}

func await[R any](ctx context.Context, s *Session, alive <-chan struct{}, request func(context.Context, *mcp.ClientSession) (R, error)) (none R, _ error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// No context interrupts a write to a server that has stopped reading.
	var result R
	done, client := make(chan error, 1), s.client
	go func() {
		done <- contain(func() (err error) {
			result, err = request(ctx, client)
			return err
		})
	}()
	for silence := time.NewTimer(s.timeout); ; silence.Reset(s.timeout) {
		select {
		case err := <-done:
			if err != nil {
				return none, s.failure(ctx, err)
			}
			if r, ok := any(result).(interface{ NeedsInput() bool }); ok && r.NeedsInput() {
				return none, errNeedsInput
			}
			return result, nil
		case <-ctx.Done():
			return none, errCancelled
		case <-alive:
		case <-silence.C:
			if s.asking.Load() == 0 {
				s.end()
				return none, fmt.Errorf("the tool server gave no answer in %v, so its session was ended", s.timeout)
			}
		}
	}
}

var (
	errCancelled  = errors.New("the call was cancelled before the tool server answered, so it may or may not have run")
	errNeedsInput = errors.New("the tool server asked for input, which the pack does not allow")
)

// failure words a request's error. Only a broken connection ends the session.
func (s *Session) failure(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return errCancelled
	}
	if errors.Is(err, mcp.ErrConnectionClosed) || errors.Is(err, mcp.ErrSessionMissing) {
		within(s.ended, stopGrace) // so that the next request finds it ended
	}
	return s.link.explain(err)
}

// probe ends the session unless the server is still alive. Agents give up on a
// call sooner than Ask does, so one that hangs would otherwise never be noticed.
func (s *Session) probe() {
	_, _ = Ask(context.Background(), s, func(ctx context.Context, c *mcp.ClientSession) (any, error) { return nil, c.Ping(ctx, nil) })
}

// An answer is an error that the server itself sent.
type answer struct {
	code    int64
	message string
}

func (a answer) Error() string {
	return fmt.Sprintf("the tool server answered with error %d: %s", a.code, a.message)
}

// receive stands before all that the server sends of its own accord.
func (s *Session) receive(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (result mcp.Result, err error) {
		if method != "ping" && !strings.HasPrefix(method, "notifications/") {
			s.asking.Add(1)
			defer s.asking.Add(-1)
		}
		err = contain(func() (err error) {
			result, err = next(ctx, method, req)
			return err
		})
		return result, err
	}
}

// contain turns a panic into an error. The SDK follows nil pointers where a
// message has null in place of an object.
func contain(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a message is malformed: %v", cause)
		}
	}()
	return f()
}
