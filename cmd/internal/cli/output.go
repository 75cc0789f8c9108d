package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"golang.org/x/term"

	"example.com/interlock/internal/safetext"
)

// IsTerminal reports whether a reader or writer is a terminal.
func IsTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Note tells the user something that is not part of a command's output.
func Note(w io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintln(w, safetext.Line(fmt.Sprintf(format, args...)))
}

// PrintJSON prints a result that is not a message of the API.
func PrintJSON(w io.Writer, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	for line := range bytes.SplitSeq(data, []byte("\n")) {
		if _, err := fmt.Fprintf(w, "%s\n", safetext.Escaped(line)); err != nil {
			return err
		}
	}
	return nil
}

// Logger logs to w: for a person if it is a terminal, and as JSON otherwise.
func Logger(w io.Writer, level zapcore.Level) *zap.Logger {
	config := zap.NewProductionEncoderConfig()
	config.EncodeTime = zapcore.ISO8601TimeEncoder
	encoder := zapcore.NewJSONEncoder(config)
	if IsTerminal(w) {
		encoder = zapcore.NewConsoleEncoder(config)
	}
	return zap.New(zapcore.NewCore(encoder, zapcore.Lock(zapcore.AddSync(w)), level))
}

func printError(w io.Writer, err error) {
	for line := range strings.Lines(strings.TrimSpace(err.Error())) {
		_, _ = fmt.Fprintln(w, safetext.Line(strings.Trim(line, "\t\n")))
	}
}
