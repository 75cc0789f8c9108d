package server

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	spb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"

	pb "example.com/interlock/proto/interlock/v1"
)

const (
	rpcPath     = "/interlock.v1.PolicyService/"
	sealRequest = `{"pack": "mars",
		"incident": {"incident_id": "INC-1", "module": "Módulo 四", "events": [
		{"id": "TEL-001", "source": "PRESSURE-A", "trusted": true, "metric": "pressure_kpa",
		 "previous_value": 78.9, "value": 68.2, "window_seconds": 60}]},
		"proposal": {"action": "SEAL_BULKHEAD", "target": "Módulo 四", "rationale": "Fast loss.",
		 "evidence_ids": ["TEL-001"], "runbook_id": "RB-PRESSURE-01"}}`
)

// A httpFixture is a fixture's HTTP side, and a client of it.
type httpFixture struct {
	*fixture
	http   *HTTP
	client *http.Client
	close  func()
}

func (f *fixture) withHTTP(cfg HTTPConfig) *httpFixture { return f.withHTTPAt("127.0.0.1:0", cfg) }

func (f *fixture) withHTTPAt(address string, cfg HTTPConfig) *httpFixture {
	h := must(f.server.NewHTTP(must(net.Listen("tcp", address)), cfg))
	served := make(chan error, 1)
	go func() { served <- h.Serve() }()
	client := &http.Client{
		Transport: new(http.Transport),
		CheckRedirect: func(*http.Request, []*http.Request) error {
			return http.ErrUseLastResponse
		},
	}
	closeAll := sync.OnceFunc(func() {
		client.CloseIdleConnections()
		f.stop()
		ok(f.t, h.Stop(context.Background()))
		ok(f.t, <-served)
	})
	f.t.Cleanup(closeAll)
	return &httpFixture{f, h, client, closeAll}
}

// open sends a request with JSON's content type, unless headers, which are
// names and values by turns, say otherwise.
func (f *httpFixture) open(method, path, body string, headers ...string) *http.Response {
	url := "http://" + f.http.listener.Addr().String() + path
	req := must(http.NewRequestWithContext(f.agent, method, url, strings.NewReader(body)))
	req.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = req.Header.Get("Host")
	return must(f.client.Do(req))
}

type httpReply struct {
	status int
	header http.Header
	body   string
}

func (f *httpFixture) send(method, path, body string, headers ...string) httpReply {
	resp := f.open(method, path, body, headers...)
	defer func() { _ = resp.Body.Close() }()
	return httpReply{resp.StatusCode, resp.Header, string(must(io.ReadAll(resp.Body)))}
}

// outcome is the status of a reply and, for an error, its reason.
func (r httpReply) outcome() string {
	var report spb.Status
	_ = protojson.Unmarshal([]byte(r.body), &report)
	return strings.TrimSpace(fmt.Sprint(r.status, " ", pb.ErrorCode(status.ErrorProto(&report))))
}

func TestHTTPDecides(t *testing.T) {
	f := serve(t, setup{}).withHTTP(HTTPConfig{})
	fromWindows := "\ufeff" + strings.ReplaceAll(sealRequest, "\n", "\r\n")
	for _, body := range []string{sealRequest, fromWindows} {
		var got struct {
			Verdict string
			RunID   string `json:"run_id"`
		}
		ok(t, json.Unmarshal([]byte(f.send("POST", rpcPath+"Authorize", body).body), &got))
		equal(t, "verdict", got.Verdict, "VERDICT_NEEDS_APPROVAL")
		pending := must(f.ListApprovals(f.operator, &pb.ListApprovalsRequest{RunId: got.RunID}))
		equal(t, "target", pending.Approvals[0].Proposal.Target, "Módulo 四")
	}
}

func TestHTTPRefuses(t *testing.T) {
	f := serve(t, setup{}).withHTTP(HTTPConfig{})
	for name, c := range map[string]struct {
		method, call, body string
		headers            []string
		want               string
	}{
		"an unknown field": {
			body: `{"pack": "mars", "dry_run": true}`,
			want: "400 REQUEST_INVALID",
		},
		"a repeated field": {
			body: `{"pack": "mars", "pack": "desk"}`,
			want: "400 REQUEST_INVALID",
		},
		"two bodies": {
			body: sealRequest + sealRequest,
			want: "400 REQUEST_INVALID",
		},
		"bytes that aren't text": {
			body: "{\"pack\": \"\xff\"}",
			want: "400 REQUEST_INVALID",
		},
		"endless nesting": {
			body: `{"incident": {"events": [{"a": ` + strings.Repeat("[", 1<<20),
			want: "400 REQUEST_INVALID",
		},
		"an unknown pack": {
			body: strings.Replace(sealRequest, "mars", "venus", 1),
			want: "404 PACK_UNKNOWN",
		},
		"a large request": {
			body: `{"pack": "` + strings.Repeat("x", pb.MaxRequestBytes) + `"}`,
			want: "429 LIMIT_EXCEEDED",
		},
		"a large body": {
			body: strings.Repeat(" ", 2*pb.MaxRequestBytes+1),
			want: "413 LIMIT_EXCEEDED",
		},
		"an unknown call": {
			call: "Permit",
			want: "404 REQUEST_INVALID",
		},
		"a GET": {
			method: "GET",
			want:   "405 REQUEST_INVALID",
		},
		"a preflight": {
			method:  "OPTIONS",
			headers: []string{"Origin", "https://other.example"},
			want:    "403 REQUEST_INVALID",
		},
		"plain text": {
			headers: []string{"Content-Type", "text/plain; x=application/json"},
			want:    "415 REQUEST_INVALID",
		},
		"a form": {
			headers: []string{"Content-Type", "application/x-www-form-urlencoded"},
			want:    "415 REQUEST_INVALID",
		},
		"no type": {
			headers: []string{"Content-Type", ""},
			want:    "415 REQUEST_INVALID",
		},
		"a foreign host": {
			headers: []string{"Host", "localhost.other.example"},
			want:    "403 REQUEST_INVALID",
		},
		"a foreign address": {
			headers: []string{"Host", "192.0.2.1"},
			want:    "403 REQUEST_INVALID",
		},
		"a foreign origin": {
			headers: []string{"Origin", "https://other.example"},
			want:    "403 REQUEST_INVALID",
		},
		"another local port": {
			headers: []string{"Origin", "http://127.0.0.1:1"},
			want:    "403 REQUEST_INVALID",
		},
		"an opaque origin": {
			headers: []string{"Origin", "null"},
			want:    "403 REQUEST_INVALID",
		},
		"a wrong token": {
			headers: []string{"Authorization", "Bearer wrong"},
			want:    "401 TOKEN_INVALID",
		},
		"a token that isn't ASCII": {
			headers: []string{"Authorization", "Bearer é"},
			want:    "401 TOKEN_INVALID",
		},
	} {
		t.Run(name, func(t *testing.T) {
			method := cmp.Or(c.method, "POST")
			path := rpcPath + cmp.Or(c.call, "Authorize")
			got := f.send(method, path, cmp.Or(c.body, sealRequest), c.headers...)
			equal(t, got.body, got.outcome(), c.want)
		})
	}
	equal(t, "runs", len(must(f.ListRuns(f.operator, new(pb.ListRunsRequest))).Runs), 0)
}

func TestHTTPPublicURL(t *testing.T) {
	f := serve(t, setup{}).withHTTP(HTTPConfig{PublicURL: "https://Interlock.example:443/"})
	equal(t, "URL", f.http.URL(), "https://interlock.example")
	for _, host := range []string{"interlock.example", "localhost:9", "[::1]:9"} {
		got := f.send("POST", rpcPath+"ListPacks", "",
			"Host", host,
			"Origin", "https://interlock.example")
		equal(t, host, got.outcome(), "200")
	}
	for _, bad := range []string{
		"interlock.example",
		"ftp://interlock.example",
		"https://interlock.example/console",
		"https://me@interlock.example",
	} {
		listener := must(net.Listen("tcp", "127.0.0.1:0"))
		if _, err := f.server.NewHTTP(listener, HTTPConfig{PublicURL: bad}); err == nil {
			t.Errorf("%s was taken for a public URL", bad)
		}
	}
}

func TestHTTPStreams(t *testing.T) {
	f := serve(t, setup{}).withHTTP(HTTPConfig{})
	id := must(f.StartRun(f.agent, &pb.StartRunRequest{Pack: "mars"})).RunId
	watch := f.open("POST", rpcPath+"WatchTrace", `{"only_new": true, "run_id": "`+id+`"}`)
	defer func() { _ = watch.Body.Close() }()
	equal(t, "cursor", watch.Header.Get(pb.CursorHeader), id+"@1")

	must(f.RecordModelError(f.agent, &pb.RecordModelErrorRequest{RunId: id, Message: "no reply"}))
	lines := bufio.NewReader(watch.Body)
	var line struct {
		Result struct{ Entry struct{ Event string } }
		Error  struct{ Code int }
	}
	ok(t, json.Unmarshal(must(lines.ReadBytes('\n')), &line))
	equal(t, "event", line.Result.Entry.Event, "model_error")
	export := f.send("POST", rpcPath+"ExportTrace", `{"run_id": "`+id+`"}`)
	equal(t, "lines of the export", strings.Count(export.body, "\n"), 2)

	f.stop()
	ok(t, json.Unmarshal(must(lines.ReadBytes('\n')), &line))
	equal(t, "last word", line.Error.Code, int(codes.Unavailable))
}

func TestOpenAPIListsEveryCall(t *testing.T) {
	var spec struct{ Paths map[string]any }
	f := serve(t, setup{}).withHTTP(HTTPConfig{})
	ok(t, json.Unmarshal([]byte(f.send("GET", "/openapi.json", "").body), &spec))
	methods := pb.File_interlock_v1_service_proto.Services().Get(0).Methods()
	equal(t, "paths", len(spec.Paths), methods.Len())
	for i := range methods.Len() {
		if name := string(methods.Get(i).Name()); spec.Paths[rpcPath+name] == nil {
			t.Errorf("%s is missing", name)
		}
	}
}
