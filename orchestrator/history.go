package orchestrator

import (
	"cmp"
	"strings"

	"example.com/interlock/internal/safetext"
	"example.com/interlock/modelclient"
)

// These bounds keep a runaway reply or many results from pushing the task out of a
// model's context.
const (
	maxEchoedRunes     = 4000     // of the model's own text
	maxAllResultsBytes = 24 << 10 // the oldest give way
)

// droppedResult takes the place of a result that gave way.
const droppedResult = `{"note":"This result was dropped to make room for later ones. ` +
	`Ask again if you need it."}`

// A history is the turns so far.
type history struct {
	messages    []modelclient.Message
	results     []int // indexes of the messages that still hold a result, oldest first
	resultBytes int   // the size of those messages
}

func (h *history) add(m modelclient.Message) { h.messages = append(h.messages, m) }

// addReply adds what the model said.
func (h *history) addReply(reply modelclient.Message) {
	reply.Role = modelclient.RoleAssistant
	if len(reply.ToolCalls) == 0 {
		text := strings.ToValidUTF8(strings.TrimSpace(reply.Content), "\ufffd")
		reply.Content = safetext.Clip(cmp.Or(text, "(empty)"), maxEchoedRunes)
	}
	h.add(reply)
}

// addResult adds a message that holds a result, and drops older results to make room.
func (h *history) addResult(m modelclient.Message) {
	h.add(m)
	h.results = append(h.results, len(h.messages)-1)
	h.resultBytes += len(m.Content)
	for h.resultBytes > maxAllResultsBytes && len(h.results) > 1 {
		oldest := &h.messages[h.results[0]]
		h.results = h.results[1:]
		h.resultBytes -= len(oldest.Content)
		oldest.Content = droppedResult
	}
}
