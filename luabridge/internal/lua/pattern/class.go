package pattern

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

// inSet reports whether c is in a well-formed set, given with its brackets.
func inSet(c byte, set string) bool {
	i, last, wanted := 1, len(set)-1, true
	if set[1] == '^' {
		i, wanted = 2, false
	}
	for ; i < last; i++ {
		var found bool
		switch {
		case set[i] == '%':
			i++
			found = classes[set[i]].has(c)
		case i+2 < last && set[i+1] == '-':
			found = set[i] <= c && c <= set[i+2]
			i += 2
		default:
			found = set[i] == c
		}
		if found {
			return wanted
		}
	}
	return !wanted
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
