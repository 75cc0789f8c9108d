// Package checkdigit tests and works out the check digits of payment cards and IBANs.
package checkdigit

import "fmt"

// Luhn reports whether ASCII digits end in their check digit.
func Luhn(digits []byte) bool { return luhnSum(digits)%10 == 0 }

// WithLuhn returns ASCII digits with their check digit after them.
func WithLuhn(digits string) string {
	sum := luhnSum([]byte(digits + "0"))
	return fmt.Sprint(digits, (10-sum%10)%10)
}

func luhnSum(digits []byte) int {
	sum := 0
	for i, c := range digits {
		value := int(c - '0')
		if (len(digits)-i)%2 == 0 {
			value = value*2%10 + value/5
		}
		sum += value
	}
	return sum
}

// IBAN reports whether the third and fourth characters check the rest. The caller passes
// four or more ASCII letters and digits, in either case.
func IBAN(iban []byte) bool {
	return mod97(mod97(0, iban[4:]), iban[:4]) == 1
}

// NewIBAN returns the IBAN of an account in a country, which has two letters.
func NewIBAN(country, account string) string {
	rest := mod97(0, []byte(account+country+"00"))
	return fmt.Sprintf("%s%02d%s", country, 98-rest, account)
}

// mod97 carries a remainder on, reading each letter as a number from 10 to 35.
func mod97(rest uint, text []byte) uint {
	for _, c := range text {
		if c <= '9' {
			rest = (rest*10 + uint(c-'0')) % 97
		} else {
			rest = (rest*100 + uint(c|0x20-'a') + 10) % 97
		}
	}
	return rest
}
