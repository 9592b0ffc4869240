package pattern

import "math"

// bitmap has a bit for each byte.
type bitmap [4]uint64

func (s *bitmap) has(c byte) bool { return s[c/64]>>(c%64)&1 != 0 }

// classes holds the set that each byte means after a "%", and literals that of each byte on its own.
var classes, literals = sets(inClass), sets(func(c, item byte) bool { return c == item || item == '.' })

func sets(has func(c, item byte) bool) (all *[256]bitmap) {
	all = new([256]bitmap)
	for item := range all {
		for c := range 256 {
			if has(byte(c), byte(item)) {
				all[item][c/64] |= 1 << (c % 64)
			}
		}
	}
	return all
}

// setOf reads a well-formed set, given with its brackets.
func setOf(set string) (bits bitmap) {
	i, last, inverse := 1, len(set)-1, uint64(0)
	if set[1] == '^' {
		i, inverse = 2, math.MaxUint64
	}
	for ; i < last; i++ {
		switch low := uint(set[i]); {
		case low == '%':
			i++
			for w, word := range &classes[set[i]] {
				bits[w] |= word
			}
		case i+2 < last && set[i+1] == '-':
			i += 2
			for w := range uint(len(bits)) {
				from, to := max(low, 64*w)-64*w, max(uint(set[i])+1, 64*w)-64*w
				bits[w] |= (1<<to - 1) &^ (1<<from - 1)
			}
		default:
			bits[low/64] |= 1 << (low % 64)
		}
	}
	return bitmap{bits[0] ^ inverse, bits[1] ^ inverse, bits[2] ^ inverse, bits[3] ^ inverse}
}

// inClass reports whether c is in the class that follows a "%", in the C locale.
func inClass(c, class byte) bool {
	const lower = 'a' - 'A'
	if !isLetter(class) {
		return c == class
	}
	var found bool
	switch class | lower {
	case 'a':
		found = isLetter(c)
	case 'c':
		found = c < ' ' || c == 0x7f
	case 'd':
		found = isDigit(c)
	case 'l':
		found = 'a' <= c && c <= 'z'
	case 'p':
		found = '!' <= c && c <= '~' && !isLetter(c) && !isDigit(c)
	case 's':
		found = c == ' ' || '\t' <= c && c <= '\r'
	case 'u':
		found = 'A' <= c && c <= 'Z'
	case 'w':
		found = isLetter(c) || isDigit(c)
	case 'x':
		found = isDigit(c) || 'a' <= c|lower && c|lower <= 'f'
	case 'z':
		found = c == 0
	default:
		return c == class
	}
	return found == (class&lower != 0)
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
