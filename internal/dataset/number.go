package dataset

import "strconv"

// maxExact is where a float64 stops telling whole numbers apart.
const maxExact = 1 << 53

func parseNumber(v value) (float64, *fault) {
	n, err := strconv.ParseFloat(v.text, 64)
	if err != nil {
		return 0, v.faultf("write a plain number, such as 1250.5", "%s is not a number", v)
	}
	if !(-maxExact < n && n < maxExact) {
		return 0, tooLarge(v)
	}
	return n, nil
}

func tooLarge(v value) *fault {
	return v.faultf("if it is an id, declare it as a string and put it in quotes",
		"%s is too large to be held exactly as a number", v)
}
