//go:build linux

package faults_test

import (
	"context"
	"crypto/rand"
	"maps"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "example.com/interlock/proto/interlock/v1"
)

// verdicts are decisions by their ids.
type verdicts map[string]pb.Verdict

func propose(runID, action string) *pb.AuthorizeRequest {
	return &pb.AuthorizeRequest{
		RunId:     runID,
		RequestId: rand.Text(),
		Input:     &pb.AuthorizeRequest_Proposal{Proposal: &pb.Proposal{Action: action}},
	}
}

func oneCall() *pb.AuthorizeRequest {
	req := propose("", "PING")
	req.Pack = "till"
	return req
}

// An agentPool is agents that keep asking. Each repeats a call, under the same request
// id, until a server answers it.
type agentPool struct {
	agents            [16]agent
	answers, refusals atomic.Int64

	mu       sync.Mutex
	answered verdicts // nil to keep none
}

// An agent starts a run, draws on it past its budget, makes a one-call decision,
// finishes the run, and begins again.
type agent struct {
	step      int
	runID     string
	requestID string // of the call that has no answer yet
}

const steps = 12

func newAgentPool() *agentPool { return &agentPool{answered: verdicts{}} }

func (pool *agentPool) step(ctx context.Context, a *agent, client pb.PolicyServiceClient) error {
	if a.requestID == "" {
		a.requestID = rand.Text()
	}
	var err error
	switch a.step % steps {
	case 0:
		var resp *pb.StartRunResponse
		resp, err = client.StartRun(ctx, &pb.StartRunRequest{Pack: "till", RequestId: a.requestID})
		a.runID = resp.GetRunId()
	case steps - 2:
		err = pool.ask(ctx, client, oneCall(), a.requestID)
	case steps - 1:
		req := &pb.FinishRunRequest{RunId: a.runID, RequestId: a.requestID}
		_, err = client.FinishRun(ctx, req)
	default:
		err = pool.ask(ctx, client, propose(a.runID, "DRAW"), a.requestID)
	}
	if err == nil {
		a.step++
		a.requestID = ""
	}
	return err
}

func (pool *agentPool) ask(
	ctx context.Context, client pb.PolicyServiceClient, req *pb.AuthorizeRequest, requestID string,
) error {
	req.RequestId = requestID
	resp, err := client.Authorize(ctx, req)
	if err == nil {
		pool.noteAnswer(resp)
	}
	return err
}

func (pool *agentPool) noteAnswer(resp *pb.AuthorizeResponse) {
	pool.answers.Add(1)
	pool.mu.Lock()
	defer pool.mu.Unlock()
	if pool.answered != nil {
		pool.answered[resp.DecisionId] = resp.Verdict
	}
}

func (pool *agentPool) verdicts() verdicts {
	pool.mu.Lock()
	defer pool.mu.Unlock()
	return maps.Clone(pool.answered)
}

// start has the agents call a server until stop, which waits for their last calls.
func (pool *agentPool) start(t *testing.T, client pb.PolicyServiceClient) (stop func()) {
	var stopping atomic.Bool
	var agents sync.WaitGroup
	for i := range pool.agents {
		agents.Go(func() {
			for !stopping.Load() && t.Context().Err() == nil {
				err := pool.step(t.Context(), &pool.agents[i], client)
				if status.Code(err) == codes.Unavailable {
					pool.refusals.Add(1)
					time.Sleep(5 * time.Millisecond)
				} else if err != nil && t.Context().Err() == nil {
					t.Errorf("got %v, want an answer or UNAVAILABLE", err)
					return
				}
			}
		})
	}
	t.Cleanup(agents.Wait)
	return func() {
		stopping.Store(true)
		agents.Wait()
	}
}

// settle gets an answer to each call that has none.
func (pool *agentPool) settle(t *testing.T, client pb.PolicyServiceClient) {
	t.Helper()
	for i := range pool.agents {
		if a := &pool.agents[i]; a.requestID != "" {
			ok(t, pool.step(t.Context(), a, client))
		}
	}
}

func awaitMore(t *testing.T, what string, count *atomic.Int64, more int64) {
	t.Helper()
	want := count.Load() + more
	await(t, what, func() bool { return count.Load() >= want })
}
