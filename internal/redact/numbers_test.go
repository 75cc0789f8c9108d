package redact_test

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/interlock/internal/redact"
)

var separators = []string{
	"", " ", "  ", "\t", "-", " - ", ".", "\u00a0", "\u2009", "\u202f", "\u2013", "\u2011", "\u3000",
	"%20", "+", "&nbsp;", `\u00a0`,
}

func inFours(value, separator string) string {
	if len(value) <= 4 {
		return value
	}
	return value[:4] + separator + inFours(value[4:], separator)
}

func TestCards(t *testing.T) {
	expect(t, redact.Card,
		"«3782 822463 10005»", "«3056-930902-5904»", "«4222222222222»", "«6205 5000 0000 0000 004»",
		"«411111 1111111111»", "«41111111 11111111» 12/29 123", "«4111 11111 111 1111»",
		"«4111-1111 1111-1111»", "«４１１１　１１１１　１１１１　１１１１»です",
		"«4111 1111\n1111 1111»", "«4111-1111-\r\n  1111-1111»", "> «4111 1111 11\n> 11 1111»",
		"is «41\n11 1111 1111 1111»", "is «4111111111\n111111».", `"«4111 1111\n1111 1111»"`,
		"«4111 1111 1111 1111» 12/29 123", "12/29 123 «4111 1111 1111 1111»",
		"1229 «4111111111111111» 123",
		"«4111 1111 1111 1111» «5555 5555 5555 4444»", "«4242 4242 4242 4242» «4242 4242 4242 4242»",
		"«4111111111111111»\n«5555555555554444»\n«378282246310005»",
		"«4111 1111 11=\r\n11 1111»", "«4222 2222 2222 2\n220»",
		"card:«4111111111111111»", "pan_«4111111111111111»", "card«4111111111111111»exp1229",
		"No.«4111111111111111».", "1.«4111 1111 1111 1111»", "«4111111111111111».0",
		"7,«4111111111111111»,9",
		"/pay?n=«4111111111111111»&x", "card%3A%20«4111111111111111»", "like '%«4111111111111111»%'",
		`"a\n«4111111111111111»"`, `\u003e«4111111111111111»\u003c`, `\u0020«4111111111111111»`,
		"\x1b[31m«4111111111111111»", "+«4111111111111111»", ";«4111111111111111»=2912101?",
	)
}

func TestOtherNumbers(t *testing.T) {
	expect(t, "",
		"4111111111111112", "1111111111111117", "411111111111116", "94111111111111111",
		"41111111111111110000",
		"0.4111111111111111", "x = .4111111111111111", "41111111.11111111", "4111.1111 1111.1111",
		"9f4111111111111111", "4111111111111111e3b0c442", "0x4111111111111111", "+4222222222222",
		"41111111-1111-1111-8abc-0123456789ab", "abcdef01-abcd-abcd-4111-111111111111",
		"2024-01-15 10:30:00.123456", "20240115103000", "1705314600123456785",
		"41 11 11 11 11 11 11 11", "4 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1", "378 282 246 310 005",
		"41111 11111 111 11 1", "10:30:41\n1111111111 1111",
		"4111\n1111\n1111\n1111", "12345678\n41111111\n11111111\n", "4111 1111\n\n1111 1111",
		"4111      1111      1111      1111", "4111, 1111, 1111, 1111",
	)
}

func TestIBANs(t *testing.T) {
	expect(t, redact.IBAN,
		"«DE89 3704 0044 0532 0130 00» BIC COBADEFF", "«DE89370400440532013000»BIC",
		"«NO93 8601 1117 947» 100",
		"IBAN«DE89370400440532013000»", "iban:«gb82 west 1234 5698 7654 32» is mine",
		"«DE 89 37040044 0532013000»", "«GB82 WEST 1234\n5698 7654 32».", `"x\n«BE68539007547034»"`,
		"«MT84 MALT 0110 0001 2345 MTLC AST0 01S»", "«FR14 2004 1010 0505 0001 3M02 606»",
		"to%20«NL91ABNA0417164300»", "«BE68 5390 0754 7034» «BE68 5390 0754 7034»",
		"DE88370400440532013000", "DE8937040044053201300", "DE893704004405320130001",
		"ZZ89370400440532013000",
		"9fbe68539007547034", "be68539007547034a1b2", "be 68 5390 0754 7034", "GB82WeSt12345698765432",
	)
}

func TestThePlaceInTheTextMakesNoDifference(t *testing.T) {
	for n := range 300 {
		for _, before := range []string{fill("7, ", n) + " ", "7" + fill(" x", n) + "\n", fill("！", n)} {
			expect(t, redact.Card, before+"«4222222222222»", before+"«４２２２２２２２２２２２２»")
			expect(t, redact.IBAN, before+"«no9386011117947»", before+"«NO 9386011117947»")
		}
	}
}

func TestAnIBANIsNoCard(t *testing.T) {
	text := inFours(iban("AT", "4111111111111111"), " ")
	if got := redact.New([]string{redact.Card}).Find(text); got != nil {
		t.Errorf("got %v", got)
	}
}

func someDigits(t *rapid.T, n int) string {
	return rapid.StringOfN(rapid.RuneFrom([]rune("0123456789")), n, n, -1).Draw(t, "digits")
}

func withLuhn(number string) string {
	sum := 0
	for i, c := range number {
		if (len(number)-i)%2 == 1 {
			c = rune("0246813579"[c-'0'])
		}
		sum += int(c - '0')
	}
	return number + strconv.Itoa((10-sum%10)%10)
}

func iban(country, account string) string {
	moved := fmt.Sprintf("%s%d%d00", account, country[0]-'A'+10, country[1]-'A'+10)
	number, _ := new(big.Int).SetString(moved, 10)
	return fmt.Sprintf("%s%02d%s", country, 98-number.Mod(number, big.NewInt(97)).Int64(), account)
}

func TestEverySpellingHasOneValue(t *testing.T) {
	lengths := map[string]int{
		"4": 16, "49": 19, "51": 16, "2221": 16, "34": 15, "37": 15, "6011": 16, "3530": 16, "36": 14,
		"62": 19,
		"DE": 22, "NO": 15, "ES": 24, "PL": 28, "RU": 33, "CH": 21,
	}
	for prefix, length := range lengths {
		rapid.Check(t, func(t *rapid.T) {
			var value string
			if prefix[0] > '9' {
				value = iban(prefix, someDigits(t, length-4))
			} else {
				value = withLuhn(prefix + someDigits(t, length-len(prefix)-1))
			}
			spelling := inFours(value, rapid.SampledFrom(separators).Draw(t, "separator"))
			if rapid.Bool().Draw(t, "lower") {
				spelling = strings.ToLower(spelling)
			}
			after := rapid.SampledFrom([]string{"", ".", " 12/29 123", "\n100 EUR"}).Draw(t, "after")
			got := all.Find("pay " + spelling + after)
			if len(got) == 0 || got[0].Value != value || got[0].Start != 4 || got[0].End != 4+len(spelling) {
				t.Fatalf("%q: got %v", spelling+after, got)
			}
		})
	}
}
