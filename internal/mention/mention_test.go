package mention

import "testing"

func TestHolds(t *testing.T) {
	for _, c := range []struct {
		text       string
		whole, not []any
	}{
		{
			text:  "Mail bob@example.com.au, please.",
			whole: []any{"bob@example.com.au", "please"},
			not:   []any{"bob@example.com", "example.com.au", "bob", ",", "", " please"},
		},
		{
			text:  `Post to "general" (or <www.example.com/a>).`,
			whole: []any{"general", "www.example.com/a"},
			not:   []any{"www.example.com", "General"},
		},
		{
			text:  "Ask Ann's team in Habitat Module 4.",
			whole: []any{"Ann", "Habitat Module 4", 4.0},
			not:   []any{"An", true, nil},
		},
		{
			text:  "Pay 100.50, then -7 and 30%.",
			whole: []any{100.5, -7.0},
			not:   []any{100.0, 50.0, 7.0, 30.0},
		},
		{
			text:  "Pay $1,200 or €2,300.00 or 4,000,000.",
			whole: []any{1200.0, 2300.0, 4e6},
			not:   []any{1.0, 200.0},
		},
		{
			text:  "Pay 1,200 by 2022-01-03 to 007.",
			whole: []any{"2022-01-03", "007"},
			not:   []any{1200.0, 1.2, 2022.0, 7.0},
		},
		{
			text:  "请转账给：GB11，谢谢。",
			whole: []any{"GB11"},
			not:   []any{"GB1"},
		},
		{
			text:  "Pay GB29 NWBK 6016 1331 9268 19 today.",
			whole: []any{"GB29 NWBK 6016 1331 9268 19"},
			not:   []any{"GB29 NWBK 6016", "GB29", "NWBK", "9268 19", "6016", 6016.0, 19.0},
		},
		{
			text:  "IBAN gb29 nwbk 6016 1331 9268 19, 50 EUR",
			whole: []any{"gb29 nwbk 6016 1331 9268 19", 50.0, "EUR"},
			not:   []any{"6016 1331 9268 19", "gb29"},
		},
		{
			text:  "Pay GB11 100 and A-17 20 dollars to SW1A 1AA.",
			whole: []any{"GB11", 100.0, "A-17", 20.0, "SW1A 1AA"},
			not:   []any{"SW1A"},
		},
		{
			text:  "Call +44 20 7946 0958 or (555) 010-9999.",
			whole: []any{"+44 20 7946 0958", "(555) 010-9999"},
			not:   []any{"+44 20", 7946.0, "010-9999", 555.0},
		},
		{
			text:  "Send 1 000, 2\u00a0500.75, 3 million or 40 %.",
			whole: []any{"1 000"},
			not:   []any{1.0, 2.0, 500.75, 3.0, 40.0},
		},
		{
			text:  "Refund order 1042 $25 on 2024-05-01 100 times",
			whole: []any{1042.0, 25.0, "2024-05-01", 100.0},
		},
		{
			text:  "Block 10.0.0.1 10.0.0.2 on web1 web2 web3",
			whole: []any{"10.0.0.1", "10.0.0.2", "web2"},
		},
		{
			text:  "Pay 20 GB29 NWBK 6016 1331 9268 19 30 times",
			whole: []any{20.0, "GB29 NWBK 6016 1331 9268 19", 30.0},
		},
		{
			text:  "To SC18 SSCB 1101 0000 0000 0000 1497 USD or DE89 37040044 0532013000",
			whole: []any{"DE89 37040044 0532013000"},
			not:   []any{"SC18 SSCB 1101 0000 0000 0000 1497", "DE89"},
		},
		{
			text:  "To GB29 NWBK 6016\n1331 9268 19 or XX11 BANK 1234 5678",
			whole: []any{"XX11 BANK 1234 5678"},
			not:   []any{"GB29 NWBK 6016", "XX11 BANK 1234", "XX11"},
		},
		{
			text:  `Clear "/srv/app old/tmp" and "/srv/b" or c`,
			whole: []any{"/srv/app old/tmp", "/srv/b", "c"},
			not:   []any{"/srv/app", "old/tmp"},
		},
		{
			text:  "Close 11, 12\n13",
			whole: []any{11.0, 12.0, 13.0},
		},
		{
			text: "转100，000到example。com",
			not:  []any{"转100", "com"},
		},
		{
			text:  "Clear /tmp/* and *.log, not **data** or *my notes*.",
			whole: []any{"/tmp/*", "*.log", "data", "my notes"},
			not:   []any{"/tmp/", ".log"},
		},
		{
			text:  `Open /srv/My\ Files/a in /srv/app/..`,
			whole: []any{"/srv/app/.."},
			not:   []any{"Files/a", "/srv/app/"},
		},
	} {
		for want, values := range map[bool][]any{true: c.whole, false: c.not} {
			for _, value := range values {
				if Read(c.text).Holds(value) != want {
					t.Errorf("Read(%q).Holds(%#v) is not %v", c.text, value, want)
				}
			}
		}
	}
}
