package redact

// A set of lengths has one bit for each.
const (
	from13 = 1<<13 | from14
	from14 = 1<<14 | 1<<15 | from16
	from16 = 1<<16 | 1<<17 | 1<<18 | 1<<19
)

// issuers are ranges of a card's first four digits, with the lengths issued in each.
var issuers = [...]struct {
	first, last int
	lengths     uint32
}{
	{2200, 2205, from16},                // Mir, Borica
	{2221, 2720, 1 << 16},               // Mastercard
	{3000, 3059, from14},                // Diners Club
	{3095, 3095, from14},                // Diners Club
	{3400, 3499, 1 << 15},               // American Express
	{3528, 3589, from16},                // JCB
	{3600, 3699, from14},                // Diners Club
	{3700, 3799, 1 << 15},               // American Express
	{3800, 3999, from14},                // Diners Club, Hipercard
	{4000, 4999, 1<<13 | 1<<16 | 1<<19}, // Visa
	{5000, 5899, 1 << 16},               // Mastercard, Maestro, Dankort, Elo, RuPay
	{5018, 5018, from13},                // Maestro
	{5020, 5020, from13},                // Maestro
	{5038, 5038, from13},                // Maestro
	{5060, 5079, from16},                // Verve
	{5893, 5893, from13},                // Maestro
	{6000, 6999, 1 << 16},               // RuPay, Hipercard, Elo, Maestro
	{6011, 6011, from16},                // Discover
	{6200, 6299, from16},                // UnionPay
	{6304, 6304, from13},                // Maestro
	{6440, 6599, from16},                // Discover
	{6759, 6759, from13},                // Maestro
	{6761, 6763, from13},                // Maestro
	{8100, 8171, from16},                // UnionPay
	{8600, 8600, 1 << 16},               // Uzcard
	{9792, 9792, 1 << 16},               // Troy
	{9860, 9860, 1 << 16},               // Humo
}

// issued reports whether cards of this length start with these digits.
func issued(number []byte) bool {
	prefix := 0
	for _, c := range number[:4] {
		prefix = prefix*10 + int(c-'0')
	}
	for _, issuer := range &issuers {
		if issuer.first <= prefix && prefix <= issuer.last && issuer.lengths>>len(number)&1 != 0 {
			return true
		}
	}
	return false
}

// issuerStarts says which numbers of two digits start some card.
var issuerStarts = func() (starts [100]bool) {
	for _, issuer := range issuers {
		for start := issuer.first / 100; start <= issuer.last/100; start++ {
			starts[start] = true
		}
	}
	return starts
}()
