package document_test

import (
	"strings"
	"testing"

	"example.com/interlock/internal/document"
)

func TestAnObjectOfAnotherShapeIsAnIncidentsPayload(t *testing.T) {
	for _, text := range []string{
		`{"version": "4", "alerts": [{"status": "firing"}]}`,
		`{"event": {"id": "1", "source": "pager"}}`,
		`{"destination": "d", "events": [{"type": "message", "source": {"user": "u"}}]}`,
	} {
		incident, err := document.Incident("i.json", text)
		if err != nil || len(incident.GetPayload().GetFields()) == 0 || incident.Events != nil {
			t.Errorf("%s: got %v, %v", text, incident, err)
		}
	}
}

func TestASlipInAnIncidentIsNoPayload(t *testing.T) {
	for text, want := range map[string]string{
		`{"module": "M4", "evnts": []}`:                           `1:18: unknown field "evnts"`,
		`{"evnts": [{"id": "A", "source": "S"}]}`:                 `1:2: unknown field "evnts"`,
		`{"modul": "M4", "events": [{"id": "A", "source": "S"}]}`: `1:2: unknown field "modul"`,
		`{"incident": "I", "events": []}`:                         `1:2: unknown field "incident"`,
		`{"Events": [{}]}`:                                        `1:2: unknown field "Events"`,
		`{"payload": {}, "modul": "M4"}`:                          `1:17: unknown field "modul"`,
		`{"alerts": [}`:                                           "1:13: invalid character",
		`[]`:                                                      "1:1: ",
	} {
		_, err := document.Incident("i.json", text)
		if err == nil || !strings.Contains(err.Error(), "i.json:"+want) {
			t.Errorf("%s: want %q, got %v", text, want, err)
		}
	}
}
