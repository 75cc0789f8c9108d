package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/net/http/httpguts"

	"example.com/interlock/guard"
	"example.com/interlock/internal/cli"
)

const defaultToolTimeout = 2 * time.Minute

// toolFlags say how to reach an MCP tool server, together with the arguments after --.
type toolFlags struct {
	url     string
	headers []string
	timeout time.Duration
}

func (f *toolFlags) add(cmd *cobra.Command) {
	cmd.Annotations, cmd.DisableFlagsInUseLine = map[string]string{cli.TakesCommand: "yes"}, true
	cmd.Flags().StringVar(&f.url, "url", "", "reach the tool server over streamable HTTP at `URL`, in place of a COMMAND")
	cmd.Flags().StringArrayVar(&f.headers, "header", nil, "send the header `'NAME: VALUE'` to that URL, with each ${VARIABLE} taken from the environment")
	cmd.Flags().DurationVar(&f.timeout, "timeout", defaultToolTimeout, "stop a tool server that leaves a request with no answer or progress for this `DURATION`")
}

func (f *toolFlags) server(cmd *cobra.Command, args []string) (guard.ToolServer, error) {
	s := guard.ToolServer{Command: args[len(cli.BeforeDash(cmd, args)):], Stderr: cmd.ErrOrStderr(), URL: f.url, Header: http.Header{}, Timeout: f.timeout}
	var faults []error
	switch {
	case (len(s.Command) == 0) == (f.url == ""):
		faults = append(faults, errors.New("name one tool server: its command after --, or its --url"))
	case f.url == "" && f.headers != nil:
		faults = append(faults, errors.New("--header needs --url"))
	case f.timeout <= 0:
		faults = append(faults, errors.New("--timeout must be above 0"))
	}
	for _, header := range f.headers { // a message must not quote one, which may hold a key
		name, value, found := strings.Cut(header, ":")
		value = os.Expand(value, func(variable string) string {
			if os.Getenv(variable) == "" {
				faults = append(faults, fmt.Errorf("a --header names the variable %s, which is not set", variable))
			}
			return os.Getenv(variable)
		})
		if value = strings.TrimSpace(value); !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			faults = append(faults, errors.New("a --header is not one line of the form 'NAME: VALUE'"))
		}
		s.Header.Add(name, value)
	}
	if faults != nil {
		return s, cli.Usage(cmd, errors.Join(faults...))
	}
	return s, nil
}
