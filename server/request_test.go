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

// jsonList returns a list of one element, repeated, of about size bytes.
func jsonList(element string, size int) string {
	return "[" + strings.Repeat(element+",", size/(len(element)+1)) + element + "]"
}

func withArgument(value string) string {
	return `{"pack": "desk", "proposal": {"action": "PING", "arguments": {"a": ` + value + `}}}`
}

func withIncident(fields string) string { return `{"pack": "desk", "incident": {` + fields + `}}` }
func withProposal(fields string) string { return `{"pack": "desk", "proposal": {` + fields + `}}` }

// post sends a call with a body whose length is not declared.
func (f *httpFixture) post(call string, body io.Reader) httpReply {
	url := f.http.URL() + rpcPath + call
	req := must(http.NewRequestWithContext(f.agent, "POST", url, struct{ io.Reader }{body}))
	req.Header.Set("Content-Type", "application/json")
	resp, err := f.client.Do(req)
	ok(f.t, err)
	defer func() { _ = resp.Body.Close() }()
	return httpReply{resp.StatusCode, resp.Header, string(must(io.ReadAll(resp.Body)))}
}

func TestABodyOfTinyValuesIsRefusedUndecoded(t *testing.T) {
	f := serve(t, setup{}).withHTTP(HTTPConfig{})
	for name, body := range map[string]string{
		"zeros":        withArgument(jsonList(`0`, 8_000_000)),
		"fewer zeros":  withArgument(jsonList(`0`, 2_000_000)),
		"lists":        withArgument(jsonList(`[]`, 3_000_000)),
		"objects":      withArgument(jsonList(`{}`, 3_000_000)),
		"chains":       withArgument(jsonList(`{"":{"":{"":0}}}`, 2_000_000)),
		"empty events": withIncident(`"events": ` + jsonList(`{}`, 6_000_000)),
		"ids":          withProposal(`"evidence_ids": ` + jsonList(`""`, 6_000_000)),
	} {
		t.Run(name, func(t *testing.T) {
			bytes := allocated(func() {
				known := f.send("POST", rpcPath+"Authorize", body)
				equal(t, "of a known length", known.outcome(), "413 LIMIT_EXCEEDED")
				chunked := f.post("Authorize", strings.NewReader(body))
				equal(t, "chunked", chunked.outcome(), "413 LIMIT_EXCEEDED")
			})
			atMost(t, "bytes allocated", bytes, refusalBytes)
		})
	}
}

func TestAStrangersBodyIsNotKept(t *testing.T) {
	f := serve(t, setup{}).withHTTP(HTTPConfig{})
	f.secret("bot", pb.Role_ROLE_AGENT, "desk")
	body := withArgument(`"` + strings.Repeat("x", 4_000_000) + `"`)
	bytes := allocated(func() {
		none := f.send("POST", rpcPath+"Authorize", body)
		equal(t, "no token", none.outcome(), "401 TOKEN_REQUIRED")
		wrong := f.send("POST", rpcPath+"Authorize", body, "Authorization", "Bearer x")
		equal(t, "a wrong one", wrong.outcome(), "401 TOKEN_INVALID")
	})
	atMost(t, "bytes allocated", bytes, len(body))
}

func TestStalledBodiesAreBoundedAndLeaveRoomForOthers(t *testing.T) {
	f := serve(t, setup{}).withHTTP(HTTPConfig{})
	const each = 7 << 20
	padding := strings.Repeat(" ", each)
	var senders []*io.PipeWriter
	var replies []func() (string, error)
	for range requestBytes / each {
		body, sender := io.Pipe()
		senders = append(senders, sender)
		outcome := func() (string, error) { return f.post("ListPacks", body).outcome(), nil }
		replies = append(replies, background(outcome))
		must(io.WriteString(sender, padding))
	}
	equal(t, "a small call", f.send("POST", rpcPath+"ListPacks", "{}").outcome(), "200")
	other := f.send("POST", rpcPath+"ListPacks", padding, "Authorization", "Bearer "+f.http.token)
	equal(t, "another caller", other.outcome(), "200")

	outcomes := map[string]bool{}
	for i := len(senders) - 1; i >= 0; i-- {
		ok(t, senders[i].Close())
		outcomes[must(replies[i]())] = true
	}
	equal(t, "outcomes", outcomes, map[string]bool{"200": true, "429 OVERLOADED": true})
	equal(t, "afterwards", f.send("POST", rpcPath+"ListPacks", padding).outcome(), "200")
}

func TestAWaitOverHTTPHoldsLittle(t *testing.T) {
	f := serve(t, setup{}).withHTTP(HTTPConfig{})
	for _, call := range []string{"AwaitApproval", "WatchTrace"} {
		got := f.send("POST", rpcPath+call, strings.Repeat(" ", maxWaitBytes+1))
		equal(t, call, got.outcome(), "413 LIMIT_EXCEEDED")
	}
}

func TestAFormOfTinyValuesIsRefusedUndecoded(t *testing.T) {
	v := serve(t, setup{}).withHTTP(HTTPConfig{}).asOperator()
	for _, field := range []string{"arguments", "incident"} {
		value := `{"events": [{"a": ` + jsonList(`0`, 1_900_000) + `}]}`
		bytes := allocated(func() {
			v.visit("POST", "/packs/desk", "action", "PING", field, value).
				shows(t, 400, "too many small values")
		})
		atMost(t, "bytes allocated", bytes, 2*refusalBytes)
	}
}

// nest wraps content in fields with these numbers, the outermost first.
func nest(content []byte, numbers ...protowire.Number) []byte {
	if len(numbers) == 0 {
		return content
	}
	tag := protowire.AppendTag(nil, numbers[0], protowire.BytesType)
	return protowire.AppendBytes(tag, nest(content, numbers[1:]...))
}

func TestARequestOfTinyValuesIsRefusedUndecoded(t *testing.T) {
	f := serve(t, setup{})
	repeated := func(element []byte) []byte {
		return []byte(strings.Repeat(string(element), (pb.MaxRequestBytes-100)/len(element)))
	}
	smallObject := structpb.NewStructValue(object(map[string]any{"": nil}))
	result := func(element *structpb.Value) []byte {
		return nest(repeated(must(proto.Marshal(list(element).GetListValue()))), 3, 6)
	}
	for name, c := range map[string]struct {
		call string
		wire []byte
	}{
		"values of no kind": {"RecordOutcome", result(new(structpb.Value))},
		"nulls":             {"RecordOutcome", result(structpb.NewNullValue())},
		"lists":             {"RecordOutcome", result(list())},
		"objects":           {"RecordOutcome", result(smallObject)},
		"empty events":      {"Authorize", nest(repeated(nest(nil, 3)), 3)},
		"names":             {"StartRun", repeated(nest(nil, 5))},
	} {
		t.Run(name, func(t *testing.T) {
			req := new(emptypb.Empty)
			req.ProtoReflect().SetUnknown(c.wire)
			var err error
			bytes := allocated(func() {
				err = f.conn.Invoke(f.agent, rpcPath+c.call, req, new(emptypb.Empty))
			})
			atMost(t, "bytes allocated", bytes, refusalBytes)
			refused(t, err, codes.ResourceExhausted, pb.CodeLimitExceeded)
		})
	}
}

func TestALargeResultOfOrdinaryValuesIsServed(t *testing.T) {
	f := serve(t, setup{}).withHTTP(HTTPConfig{})
	atMost(t, "450,000 numbers", footprint.OfJSON(jsonList(`7`, 2*450_000)), footprint.Limit)

	run := f.start()
	decision := f.decides(propose(run, "PING"), allow).DecisionId
	const numbers = 380_000 // about as many as 4 MiB holds
	got := f.send("POST", rpcPath+"RecordOutcome",
		`{"decision_id": "`+decision+`", "outcome": "OUTCOME_EXECUTED", `+
			`"result": `+jsonList(`7`, 2*numbers-2)+`}`)
	var outcome pb.RecordOutcomeResponse
	ok(t, protojson.Unmarshal([]byte(got.body), &outcome))
	equal(t, "numbers", len(outcome.Result.GetListValue().GetValues()), numbers)
}

func TestALargeIncidentOfOrdinaryValuesIsServed(t *testing.T) {
	f := serve(t, setup{})
	req := &pb.StartRunRequest{Pack: "desk", Incident: &pb.Incident{Events: readings(pb.MaxEvents)}}
	for _, item := range req.Incident.Events {
		for i := range 30 {
			withField(item, fmt.Sprintf("k%02d", i), structpb.NewBoolValue(true))
		}
	}
	left := pb.MaxRequestBytes - proto.Size(req)
	atMost(t, "what is left of the limit", left, pb.MaxRequestBytes/10)
	equal(t, "events", len(must(f.StartRun(f.agent, req)).Bundle.TrustedTelemetry), pb.MaxEvents)
}

func TestHeavyRequestsAreDecodedInTurn(t *testing.T) {
	store := new(barrier)
	f := serve(t, setup{wrap: store.appends()})
	items := make([]*structpb.Struct, footprint.Limit/300) // empty, and over half of the limit
	req := &pb.StartRunRequest{Pack: "desk", Incident: &pb.Incident{Events: items}}
	admitted := func(requests int) func() bool {
		pool := &f.server.service.bytes
		want := requests * proto.Size(req)
		return func() bool {
			pool.mu.Lock()
			defer pool.mu.Unlock()
			return pool.used == want
		}
	}
	store.arm()
	first := f.startInBackground(req)
	<-store.reached
	f.start(readings(100)...) // a light one does not wait

	bytes := allocated(func() {
		ctx, giveUp := context.WithCancel(f.agent)
		background(func() (*pb.StartRunResponse, error) { return f.StartRun(ctx, req) })
		f.until(admitted(2))
		giveUp()
		f.until(admitted(1))
	})
	// An empty Struct takes more than this allows for each.
	atMost(t, "bytes allocated for a second, which gives up", bytes, 48*len(items))
	close(store.open)
	must(first())
	must(f.StartRun(f.agent, req))
}
