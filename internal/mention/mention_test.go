package mention

import "testing"

func TestIn(t *testing.T) {
	for _, c := range []struct {
		text       string
		whole, not []any
	}{
		{"Mail bob@example.com.au, please.", []any{"bob@example.com.au", "please"}, []any{"bob@example.com", "example.com.au", "bob", ",", "", " please"}},
		{`Post to "general" (or <www.example.com/a>).`, []any{"general", "www.example.com/a"}, []any{"www.example.com", "General"}},
		{"Ask Ann's team in Habitat Module 4.", []any{"Ann", "Habitat Module 4", 4.0}, []any{"An", true, nil}},
		{"Pay 100.50, then -7 and 30%.", []any{100.5, -7.0}, []any{100.0, 50.0, 7.0, 30.0}},
		{"Pay $1,200 or €2,300.00 or 4,000,000.", []any{1200.0, 2300.0, 4e6}, []any{1.0, 200.0}},
		{"Pay 1,200 by 2022-01-03 to 007.", []any{"2022-01-03", "007"}, []any{1200.0, 1.2, 2022.0, 7.0}},
		{"请转账给：GB11，谢谢。", []any{"GB11"}, []any{"GB1"}},
		{"Pay GB29 NWBK 6016 1331 9268 19 today.", []any{"GB29 NWBK 6016 1331 9268 19"}, []any{"GB29 NWBK 6016", "GB29", "NWBK", "9268 19", "6016", 6016.0, 19.0}},
		{"IBAN gb29 nwbk 6016 1331 9268 19, 50 EUR", []any{"gb29 nwbk 6016 1331 9268 19", 50.0, "EUR"}, []any{"6016 1331 9268 19", "gb29"}},
		{"Pay GB11 100 and A-17 20 dollars to SW1A 1AA.", []any{"GB11", 100.0, "A-17", 20.0, "SW1A 1AA"}, []any{"SW1A"}},
		{"Call +44 20 7946 0958 or (555) 010-9999.", []any{"+44 20 7946 0958", "(555) 010-9999"}, []any{"+44 20", 7946.0, "010-9999", 555.0}},
		{"Send 1 000, 2\u00a0500.75, 3 million or 40 %.", []any{"1 000"}, []any{1.0, 2.0, 500.75, 3.0, 40.0}},
		{"Refund order 1042 $25 on 2024-05-01 100 times", []any{1042.0, 25.0, "2024-05-01", 100.0}, nil},
		{"Block 10.0.0.1 10.0.0.2 on web1 web2 web3", []any{"10.0.0.1", "10.0.0.2", "web2"}, nil},
		{"Pay 20 GB29 NWBK 6016 1331 9268 19 30 times", []any{20.0, "GB29 NWBK 6016 1331 9268 19", 30.0}, nil},
		{"To SC18 SSCB 1101 0000 0000 0000 1497 USD or DE89 37040044 0532013000", []any{"DE89 37040044 0532013000"}, []any{"SC18 SSCB 1101 0000 0000 0000 1497", "DE89"}},
		{"To GB29 NWBK 6016\n1331 9268 19 or XX11 BANK 1234 5678", []any{"XX11 BANK 1234 5678"}, []any{"GB29 NWBK 6016", "XX11 BANK 1234", "XX11"}},
		{`Clear "/srv/app old/tmp" and "/srv/b" or c`, []any{"/srv/app old/tmp", "/srv/b", "c"}, []any{"/srv/app", "old/tmp"}},
		{"Close 11, 12\n13", []any{11.0, 12.0, 13.0}, nil},
		{"转100，000到example。com", nil, []any{"转100", "com"}},
		{"Clear /tmp/* and *.log, not **data** or *my notes*.", []any{"/tmp/*", "*.log", "data", "my notes"}, []any{"/tmp/", ".log"}},
		{`Open /srv/My\ Files/a in /srv/app/..`, []any{"/srv/app/.."}, []any{"Files/a", "/srv/app/"}},
	} {
		for want, values := range map[bool][]any{true: c.whole, false: c.not} {
			for _, value := range values {
				if Read(c.text).Holds(value) != want {
					t.Errorf("In(%q, %#v) is not %v", c.text, value, want)
				}
			}
		}
	}
}
