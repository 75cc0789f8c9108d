package server

import (
	"database/sql"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.uber.org/zap"
	logged "go.uber.org/zap/zaptest/observer"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"example.com/interlock/policy"
	pb "example.com/interlock/proto/interlock/v1"
	"example.com/interlock/server/internal/ledger/stored"
)

func TestPropertyARedactedValueIsNowhere(t *testing.T) {
	const redact = `redact: [card, iban, credential, {id: badge, pattern: 'EMP-\d{15}'}]` + "\n"
	onEachStore(t, func(t *testing.T, l Ledger) {
		s := serveWatched(t, l, redact)
		rapid.Check(t, func(t *rapid.T) {
			for place, text := range s.playRun(t) {
				if inputs := s.plant.foundIn(text); inputs != nil {
					t.Errorf("%s: %s", place, strings.Join(inputs, "; "))
				}
			}
		})
	})
}

// This is the control: the same calls and the same search, under a pack that redacts nothing.
func TestPropertyAValueThatIsNotRedactedIsFound(t *testing.T) {
	onEachStore(t, func(t *testing.T, l Ledger) {
		s := serveWatched(t, l, "")
		rapid.Check(t, func(t *rapid.T) {
			clear(s.plant.inputs)
			places := s.playRun(t)
			shown := []string{"replies and errors", "webhooks", "explanations", "search results"}
			for _, place := range shown {
				if s.plant.foundIn(places[place]) == nil {
					t.Errorf("nothing is found in the %s", place)
				}
			}
			for _, place := range []string{"store", "exports"} {
				found := s.plant.foundIn(places[place])
				for input := range maps.Values(s.plant.inputs) {
					if !slices.Contains(found, input) && !strings.HasPrefix(input, "refused") {
						t.Errorf("%s: %s is not found", place, input)
					}
				}
			}
		})
	})
}

// A watchedServer is a server of which the test sees all that is stored or sent out.
type watchedServer struct {
	*httpFixture
	plant    *planter
	db       *sql.DB
	tables   string // the query for their names
	position int64  // of the last call that has been searched
	logs     *logged.ObservedLogs
	spans    *tracetest.SpanRecorder
	webhook  chan string
	webhooks []string
}

func serveWatched(t *testing.T, l Ledger, moreOfPolicy string) *watchedServer {
	s := &watchedServer{
		plant:   &planter{inputs: map[string]string{}},
		spans:   tracetest.NewSpanRecorder(),
		webhook: make(chan string, 100),
	}
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.webhook <- string(body)
	}))
	t.Cleanup(receiver.Close)

	text := string(must(os.ReadFile("testdata/bank.yaml"))) + moreOfPolicy
	core, logs := logged.New(zap.DebugLevel)
	s.logs = logs
	s.httpFixture = serve(t, setup{
		dir:   l.DataDir,
		packs: []*policy.Pack{must(policy.CompileFiles(map[string]string{"policy.yaml": text}))},
		log:   zap.New(core),
		tune: func(c *Config) {
			c.Store = l.Store
			c.Tracing = sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(s.spans))
		},
	}).withHTTP(HTTPConfig{WebhookURL: receiver.URL, WebhookSecret: webhookSecret})

	if strings.HasPrefix(l.Store, "postgres:") {
		s.db = stdlib.OpenDB(*must(pgx.ParseConfig(l.Store)))
		s.tables = `SELECT tablename FROM pg_tables WHERE schemaname = current_schema()`
	} else {
		s.db = must(sql.Open("sqlite", l.Store+"?_pragma=busy_timeout(60000)"))
		s.tables = `SELECT name FROM sqlite_schema WHERE type = 'table'`
	}
	t.Cleanup(func() { ok(t, s.db.Close()) })
	return s
}

func (s *watchedServer) awaitWebhook() {
	select {
	case body := <-s.webhook:
		s.webhooks = append(s.webhooks, body)
	case <-s.agent.Done():
		s.t.Fatal("no message came")
	}
}

// playRun plays one run, and returns what that left in each place. No place is empty.
func (s *watchedServer) playRun(t *rapid.T) map[string]string {
	s.plant.t, s.webhooks = t, nil
	run := &plantedRun{watchedServer: s}
	run.play()

	var exports, explanations, spans, logs []any
	for _, id := range run.runIDs {
		events, entries := s.events(id)
		for i, e := range events {
			exports = append(exports, entries[i])
			if d := e.GetDecision(); d != nil {
				req := &pb.ExplainDecisionRequest{DecisionId: d.DecisionId}
				explanations = append(explanations, must(s.ExplainDecision(s.operator, req)))
			}
		}
	}
	found := must(s.ListDecisions(s.operator, &pb.ListDecisionsRequest{PageSize: uint32(len(explanations))}))
	for _, span := range s.spans.Ended() {
		spans = append(spans, span.Name(), span.Attributes(), span.Events(), span.Status())
	}
	s.spans.Reset()
	for _, entry := range s.logs.TakeAll() {
		logs = append(logs, entry.Message, entry.ContextMap())
	}
	places := map[string]string{
		"store":              s.readStore(),
		"logs":               asText(logs...),
		"spans":              asText(spans...),
		"metrics":            s.send("GET", "/metrics", "").body,
		"webhooks":           strings.Join(s.webhooks, "\n"),
		"replies and errors": asText(run.replies...),
		"explanations":       asText(explanations...),
		"search results":     asText(found),
		"exports":            asText(exports...),
	}
	for place, text := range places {
		if text == "" {
			t.Fatalf("the %s are empty", place)
		}
	}
	return places
}

// asText writes a message as JSON, in which a number keeps its digits.
func asText(values ...any) string {
	var text strings.Builder
	for _, v := range values {
		if m, isMessage := v.(proto.Message); isMessage {
			v = protojson.Format(m)
		}
		fmt.Fprintln(&text, v, "and")
	}
	return text.String()
}

// readStore returns the calls that are new, decoded, and every cell of the other tables.
func (s *watchedServer) readStore() string {
	var cells []any
	for _, table := range s.query(s.tables) {
		if table != "calls" {
			cells = append(cells, s.query(fmt.Sprint("SELECT * FROM ", table))...)
		}
	}
	const calls = `SELECT position, request, body FROM calls WHERE position > $1 ORDER BY position`
	for row := range slices.Chunk(s.query(calls, s.position), 3) {
		s.position = row[0].(int64)
		call := must(stored.Decode([]byte(row[2].(string))))
		cells = append(cells, row[1], string(must(proto.Marshal(call))))
	}
	return asText(cells...)
}

// query returns the cells of all rows, with bytes as text.
func (s *watchedServer) query(text string, args ...any) (cells []any) {
	rows, err := s.db.Query(text, args...)
	ok(s.t, err)
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		row := make([]any, len(must(rows.Columns())))
		for i := range row {
			row[i] = new(any)
		}
		ok(s.t, rows.Scan(row...))
		for _, pointer := range row {
			cell := *pointer.(*any)
			if data, isBytes := cell.([]byte); isBytes {
				cell = string(data)
			}
			cells = append(cells, cell)
		}
	}
	ok(s.t, rows.Err())
	return cells
}
