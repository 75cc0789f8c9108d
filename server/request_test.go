package server

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/footprint"
)

// refusalBytes is far below what it takes to decode any of the requests below.
const refusalBytes = 40 << 20

// jsonList returns a list of one item, of about size bytes.
func jsonList(item string, size int) string {
	return "[" + strings.Repeat(item+",", size/(len(item)+1)) + item + "]"
}

func withArgument(value string) string {
	return `{"pack": "desk", "proposal": {"action": "PING", "arguments": {"a": ` + value + `}}}`
}

// post sends a call with a body whose length is not declared.
func (f *front) post(call string, body io.Reader) httpReply {
	req := must(http.NewRequestWithContext(f.agent, "POST", f.http.URL()+rpcPath+call, struct{ io.Reader }{body}))
	req.Header.Set("Content-Type", "application/json")
	resp, err := f.client.Do(req)
	ok(f.t, err)
	defer func() { _ = resp.Body.Close() }()
	return httpReply{resp.StatusCode, resp.Header, string(must(io.ReadAll(resp.Body)))}
}

func TestABodyOfTinyValuesIsRefusedUndecoded(t *testing.T) {
	f := serve(t, setup{}).front(HTTPConfig{})
	for name, body := range map[string]string{
		"zeros":        withArgument(jsonList(`0`, 8_000_000)),
		"fewer zeros":  withArgument(jsonList(`0`, 2_000_000)),
		"lists":        withArgument(jsonList(`[]`, 3_000_000)),
		"objects":      withArgument(jsonList(`{}`, 3_000_000)),
		"chains":       withArgument(jsonList(`{"":{"":{"":0}}}`, 2_000_000)),
		"empty events": `{"pack": "desk", "incident": {"events": ` + jsonList(`{}`, 6_000_000) + `}}`,
		"ids":          `{"pack": "desk", "proposal": {"evidence_ids": ` + jsonList(`""`, 6_000_000) + `}}`,
	} {
		t.Run(name, func(t *testing.T) {
			atMost(t, "bytes allocated", allocated(func() {
				equal(t, "of a known length", f.send("POST", rpcPath+"Authorize", body).outcome(), "413 LIMIT_EXCEEDED")
				equal(t, "chunked", f.post("Authorize", strings.NewReader(body)).outcome(), "413 LIMIT_EXCEEDED")
			}), refusalBytes)
		})
	}
}

func TestAStrangersBodyIsNotKept(t *testing.T) {
	f := serve(t, setup{}).front(HTTPConfig{})
	f.secret("bot", pb.Role_ROLE_AGENT, "desk")
	body := withArgument(`"` + strings.Repeat("x", 4_000_000) + `"`)
	atMost(t, "bytes allocated", allocated(func() {
		equal(t, "no token", f.send("POST", rpcPath+"Authorize", body).outcome(), "401 TOKEN_REQUIRED")
		equal(t, "a wrong one", f.send("POST", rpcPath+"Authorize", body, "Authorization", "Bearer x").outcome(), "401 TOKEN_INVALID")
	}), len(body))
}

func TestStalledBodiesAreBoundedAndLeaveRoomForOthers(t *testing.T) {
	f := serve(t, setup{}).front(HTTPConfig{})
	const each = 7 << 20
	padding := strings.Repeat(" ", each)
	var senders []*io.PipeWriter
	var replies []func() (string, error)
	for range requestBytes / each {
		body, sender := io.Pipe()
		senders = append(senders, sender)
		replies = append(replies, background(func() (string, error) { return f.post("ListPacks", body).outcome(), nil }))
		must(io.WriteString(sender, padding))
	}
	equal(t, "a small call", f.send("POST", rpcPath+"ListPacks", "{}").outcome(), "200")
	equal(t, "another caller", f.send("POST", rpcPath+"ListPacks", padding, "Authorization", "Bearer "+f.http.token).outcome(), "200")

	outcomes := map[string]bool{}
	for i := len(senders) - 1; i >= 0; i-- {
		ok(t, senders[i].Close())
		outcomes[must(replies[i]())] = true
	}
	equal(t, "outcomes", outcomes, map[string]bool{"200": true, "429 OVERLOADED": true})
	equal(t, "afterwards", f.send("POST", rpcPath+"ListPacks", padding).outcome(), "200")
}

func TestAWaitOverHTTPHoldsLittle(t *testing.T) {
	f := serve(t, setup{}).front(HTTPConfig{})
	for _, call := range []string{"AwaitApproval", "WatchTrace"} {
		equal(t, call, f.send("POST", rpcPath+call, strings.Repeat(" ", maxWaitBytes+1)).outcome(), "413 LIMIT_EXCEEDED")
	}
}

func TestAFormOfTinyValuesIsRefusedUndecoded(t *testing.T) {
	v := serve(t, setup{}).front(HTTPConfig{}).asOperator()
	for _, field := range []string{"arguments", "incident"} {
		value := `{"events": [{"a": ` + jsonList(`0`, 1_900_000) + `}]}`
		atMost(t, "bytes allocated", allocated(func() {
			v.visit("POST", "/packs/desk", "action", "PING", field, value).shows(t, 400, "too many small values")
		}), 2*refusalBytes)
	}
}

// nest wraps content in fields with these numbers, the outermost first.
func nest(content []byte, numbers ...protowire.Number) []byte {
	if len(numbers) == 0 {
		return content
	}
	return protowire.AppendBytes(protowire.AppendTag(nil, numbers[0], protowire.BytesType), nest(content, numbers[1:]...))
}

func TestARequestOfTinyValuesIsRefusedUndecoded(t *testing.T) {
	f := serve(t, setup{})
	repeated := func(item []byte) []byte {
		return []byte(strings.Repeat(string(item), (pb.MaxRequestBytes-100)/len(item)))
	}
	result := func(item *structpb.Value) []byte {
		return nest(repeated(must(proto.Marshal(list(item).GetListValue()))), 3, 6)
	}
	for name, c := range map[string]struct {
		call string
		wire []byte
	}{
		"values of no kind": {"RecordOutcome", result(new(structpb.Value))},
		"nulls":             {"RecordOutcome", result(structpb.NewNullValue())},
		"lists":             {"RecordOutcome", result(list())},
		"objects":           {"RecordOutcome", result(structpb.NewStructValue(object(map[string]any{"": nil})))},
		"empty events":      {"Authorize", nest(repeated(nest(nil, 3)), 3)},
		"names":             {"StartRun", repeated(nest(nil, 5))},
	} {
		t.Run(name, func(t *testing.T) {
			req := new(emptypb.Empty)
			req.ProtoReflect().SetUnknown(c.wire)
			var err error
			atMost(t, "bytes allocated", allocated(func() {
				err = f.conn.Invoke(f.agent, rpcPath+c.call, req, new(emptypb.Empty))
			}), refusalBytes)
			refused(t, err, codes.ResourceExhausted, pb.CodeLimitExceeded)
		})
	}
}

func TestALargeResultOfOrdinaryValuesIsServed(t *testing.T) {
	f := serve(t, setup{}).front(HTTPConfig{})
	atMost(t, "450,000 numbers", footprint.OfJSON(jsonList(`7`, 2*450_000)), footprint.Limit)

	run := f.start()
	decision := f.decides(propose(run, "PING"), allow).DecisionId
	const numbers = 380_000 // about as many as 4 MiB holds
	got := f.send("POST", rpcPath+"RecordOutcome",
		`{"decision_id": "`+decision+`", "outcome": "OUTCOME_EXECUTED", "result": `+jsonList(`7`, 2*numbers-2)+`}`)
	var outcome pb.RecordOutcomeResponse
	ok(t, protojson.Unmarshal([]byte(got.body), &outcome))
	equal(t, "numbers", len(outcome.Result.GetListValue().GetValues()), numbers)
}

func TestALargeIncidentOfOrdinaryValuesIsServed(t *testing.T) {
	f := serve(t, setup{})
	req := &pb.StartRunRequest{Pack: "desk", Incident: &pb.Incident{Events: readings(pb.MaxEvents)}}
	for _, event := range req.Incident.Events {
		for i := range 30 {
			with(event, fmt.Sprintf("k%02d", i), structpb.NewBoolValue(true))
		}
	}
	atMost(t, "what is left of the limit", pb.MaxRequestBytes-proto.Size(req), pb.MaxRequestBytes/10)
	equal(t, "events", len(must(f.StartRun(f.agent, req)).Bundle.TrustedTelemetry), pb.MaxEvents)
}

func TestHeavyRequestsAreDecodedInTurn(t *testing.T) {
	store := new(gate)
	f := serve(t, setup{wrap: store.appends()})
	events := make([]*structpb.Struct, footprint.Limit/300) // empty, and over half of the limit
	req := &pb.StartRunRequest{Pack: "desk", Incident: &pb.Incident{Events: events}}
	admitted := func(requests int) func() bool {
		pool, want := &f.server.service.bytes, requests*proto.Size(req)
		return func() bool {
			pool.mu.Lock()
			defer pool.mu.Unlock()
			return pool.used == want
		}
	}
	store.arm()
	first := background(func() (*pb.StartRunResponse, error) { return f.StartRun(f.agent, req) })
	<-store.reached
	f.start(readings(100)...) // a light one does not wait

	atMost(t, "bytes allocated for a second, which gives up", allocated(func() {
		ctx, giveUp := context.WithCancel(f.agent)
		background(func() (*pb.StartRunResponse, error) { return f.StartRun(ctx, req) })
		f.until(admitted(2))
		giveUp()
		f.until(admitted(1))
	}), 48*len(events)) // an empty Struct takes more
	close(store.open)
	must(first())
	must(f.StartRun(f.agent, req))
}
