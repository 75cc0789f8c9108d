package main

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	otlp "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"go.uber.org/zap/zaptest"
	"google.golang.org/grpc"

	"example.com/interlock/server"
)

const spanName = "a span to look for"

// A collector takes OTLP over gRPC and HTTP on one port, and notes how the span came.
type collector struct {
	otlp.UnimplementedTraceServiceServer
	url string

	mu       sync.Mutex
	arrivals []string
}

func newCollector(t *testing.T) *collector {
	c := new(collector)
	rpc := grpc.NewServer()
	otlp.RegisterTraceServiceServer(rpc, c)
	s := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		kind := r.Header.Get("Content-Type")
		if kind == "application/grpc" {
			rpc.ServeHTTP(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		c.note(kind+" "+r.URL.Path, string(body))
	}))
	s.Config.Protocols = new(http.Protocols)
	s.Config.Protocols.SetHTTP1(true)
	s.Config.Protocols.SetUnencryptedHTTP2(true)
	s.Start()
	t.Cleanup(s.Close)
	c.url = s.URL
	return c
}

func (c *collector) Export(
	_ context.Context, req *otlp.ExportTraceServiceRequest,
) (*otlp.ExportTraceServiceResponse, error) {
	c.note("grpc", req.GetResourceSpans()[0].GetScopeSpans()[0].GetSpans()[0].GetName())
	return new(otlp.ExportTraceServiceResponse), nil
}

func (c *collector) note(how, body string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if strings.Contains(body, spanName) {
		c.arrivals = append(c.arrivals, how)
	}
}

func setOTLP(t *testing.T, endpoint, tracesEndpoint, protocol, tracesProtocol string) {
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint)
	t.Setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", tracesEndpoint)
	t.Setenv("OTEL_EXPORTER_OTLP_PROTOCOL", protocol)
	t.Setenv("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", tracesProtocol)
}

func TestSpansGoByTheProtocolAskedFor(t *testing.T) {
	const protobuf = "application/x-protobuf "
	cases := map[string]struct{ protocol, tracesProtocol, tracesPath, want string }{
		"unset":       {want: "grpc"},
		"grpc":        {protocol: "grpc", want: "grpc"},
		"protobuf":    {protocol: "http/protobuf", want: protobuf + "/v1/traces"},
		"json":        {protocol: "http/json", want: "application/json /v1/traces"},
		"in capitals": {protocol: " HTTP/JSON ", want: "application/json /v1/traces"},
		"traces over HTTP": {
			protocol:       "grpc",
			tracesProtocol: "http/protobuf",
			want:           protobuf + "/v1/traces",
		},
		"traces over gRPC": {protocol: "smoke", tracesProtocol: "grpc", want: "grpc"},
		"a path of theirs": {
			protocol:   "http/protobuf",
			tracesPath: "/spans",
			want:       protobuf + "/spans",
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			mock := newCollector(t)
			tracesEndpoint := ""
			if c.tracesPath != "" {
				tracesEndpoint = mock.url + c.tracesPath
			}
			setOTLP(t, mock.url, tracesEndpoint, c.protocol, c.tracesProtocol)
			config := server.Config{Logger: zaptest.NewLogger(t)}
			flush, err := exportSpansIfAsked(t.Context(), &config)
			if err != nil {
				t.Fatal(err)
			}
			_, span := config.Tracing.Tracer("test").Start(t.Context(), spanName)
			span.End()
			flush()

			mock.mu.Lock()
			defer mock.mu.Unlock()
			if !slices.Equal(mock.arrivals, []string{c.want}) {
				t.Errorf("the span came as %q, want %q", mock.arrivals, c.want)
			}
		})
	}
}

func TestAnUnknownProtocolIsAnErrorIfSpansAreAskedFor(t *testing.T) {
	config := server.Config{Logger: zaptest.NewLogger(t)}
	setOTLP(t, "", "", "grpc", "http")
	if _, err := exportSpansIfAsked(t.Context(), &config); err != nil || config.Tracing != nil {
		t.Errorf("with no endpoint: %v, %v", config.Tracing, err)
	}

	setOTLP(t, newCollector(t).url, "", "grpc", "http")
	const want = `OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: unknown protocol "http"` +
		"\nhint: set it to grpc, http/protobuf or http/json"
	if _, err := exportSpansIfAsked(t.Context(), &config); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
