package engine

import (
	"bufio"
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"

	"google.golang.org/protobuf/encoding/protojson"

	"example.com/interlock/bench/internal/load"
	"example.com/interlock/bench/internal/mix"
	"example.com/interlock/bench/internal/proc"
)

//go:embed opa
var opaFiles embed.FS

type opa struct {
	*proc.Process
	dir, address string
	requests     [][]byte
}

// OPA starts Open Policy Agent, with its decision log going to a file.
func (l Launcher) OPA(ctx context.Context, dir string, cases []mix.Case) (Engine, error) {
	if err := os.CopyFS(dir, opaFiles); err != nil {
		return nil, err
	}
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	e := opa{dir: filepath.Join(dir, "opa"), address: address}
	for _, c := range cases {
		request, err := opaRequest(address, c)
		if err != nil {
			return nil, err
		}
		e.requests = append(e.requests, request)
	}
	e.Process, err = l.start(ctx, e.dir, address, "opa", "run", "--server", "--addr", address,
		"--config-file=config.yaml", "--log-level=error", "--skip-version-check", "mars.rego")
	return e, err
}

// opaRequest returns a whole HTTP request, whose input is Interlock's request as JSON.
func opaRequest(address string, c mix.Case) ([]byte, error) {
	input, err := protojson.MarshalOptions{UseProtoNames: true}.Marshal(c.Request())
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(map[string]json.RawMessage{"input": input})
	if err != nil {
		return nil, err
	}
	const format = "POST /v1/data/mars/allow HTTP/1.1\r\n" +
		"Host: %s\r\n" +
		"Content-Type: application/json\r\n" +
		"Content-Length: %d\r\n" +
		"\r\n%s"
	return fmt.Appendf(nil, format, address, len(body), body), nil
}

// Caller keeps a connection of its own, without the goroutines of an http.Client.
func (e opa) Caller(ctx context.Context, _ int) (load.Caller, error) {
	conn, err := net.Dial("tcp", e.address)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	replies := bufio.NewReader(conn)
	body := new(bytes.Buffer)
	return func(i int) (bool, error) {
		if _, err := conn.Write(e.requests[i]); err != nil {
			return false, err
		}
		reply, err := http.ReadResponse(replies, nil)
		if err != nil {
			return false, err
		}
		defer func() { _ = reply.Body.Close() }()
		body.Reset()
		if _, err := body.ReadFrom(reply.Body); err != nil {
			return false, err
		}
		return opaVerdict(body.Bytes())
	}, nil
}

func opaVerdict(body []byte) (allowed bool, err error) {
	allowed = bytes.Contains(body, []byte(`"result":true`))
	if !allowed && !bytes.Contains(body, []byte(`"result":false`)) {
		return false, fmt.Errorf("the reply has no verdict: %s", body)
	}
	return allowed, nil
}

func (e opa) Recorded(context.Context) (n int, err error) {
	if err := e.Stop(); err != nil {
		return 0, err
	}
	log, err := os.Open(filepath.Join(e.dir, "decisions.jsonl"))
	if err != nil {
		return 0, err
	}
	defer func() { _ = log.Close() }()
	lines := bufio.NewScanner(log)
	for lines.Scan() {
		hasInput := bytes.Contains(lines.Bytes(), []byte(`"incident_id"`))
		hasResult := bytes.Contains(lines.Bytes(), []byte(`"result"`))
		if hasInput && hasResult {
			n++
		}
	}
	return n, lines.Err()
}
