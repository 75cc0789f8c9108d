package tally

import (
	"encoding/binary"
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Format writes an amount as an exact decimal.
func Format(n *big.Rat) string {
	if n.IsInt() {
		return n.Num().String()
	}
	digits, _ := n.FloatPrec()
	return n.FloatString(digits)
}

// Parse reads what Format wrote of an amount that is not negative.
func Parse(text string) (_ *big.Rat, ok bool) {
	if !isDecimal(text) {
		return nil, false
	}
	if len(text) > maxShortDigits {
		return new(big.Rat).SetString(text)
	}
	// A decision reads a dozen amounts, some of them under the ledger's lock, and SetString is slow.
	whole, fraction, _ := strings.Cut(text, ".")
	digits, _ := strconv.ParseInt(whole+fraction, 10, 64)
	if fraction == "" {
		return new(big.Rat).SetInt64(digits), true
	}
	return new(big.Rat).SetFrac64(digits, int64(math.Pow10(len(fraction)))), true
}

// maxShortDigits always fit in an int64.
const maxShortDigits = 18

// isDecimal leaves out the exponents and fractions that a big.Rat would read as well.
func isDecimal(text string) bool {
	whole, fraction, hasPoint := strings.Cut(text, ".")
	return isDigits(whole) && (!hasPoint || isDigits(fraction))
}

func isDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}

// version is the first byte of a stored tally. Each slot follows, as its two times in eight
// bytes each, and its total with a space after it.
const version = 1

const timesBytes = 16

// ErrDamaged means that stored bytes are no tally.
var ErrDamaged = errors.New("a stored budget is damaged")

// Encode returns the tally as the ledger stores it.
func (t Tally) Encode() []byte {
	data := append(make([]byte, 0, 1+2*timesBytes*len(t.slots)), version)
	for _, s := range t.slots {
		data = binary.BigEndian.AppendUint64(data, uint64(s.first))
		data = binary.BigEndian.AppendUint64(data, uint64(s.last))
		data = append(append(data, s.total...), ' ')
	}
	return data
}

// Decode undoes Encode.
func Decode(data []byte) (Tally, error) {
	if len(data) == 0 || data[0] != version {
		return Tally{}, ErrDamaged
	}
	text := string(data)
	slots := make([]slot, 0, len(data)/timesBytes)
	for at := 1; at < len(data); {
		total, _, found := strings.Cut(text[min(at+timesBytes, len(text)):], " ")
		if !found || !isDecimal(total) {
			return Tally{}, ErrDamaged
		}
		slots = append(slots, slot{
			first: int64(binary.BigEndian.Uint64(data[at:])),
			last:  int64(binary.BigEndian.Uint64(data[at+timesBytes/2:])),
			total: total,
		})
		at += timesBytes + len(total) + 1
	}
	return Tally{slots}, nil
}
