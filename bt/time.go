package bt

import (
	"math"
	"time"
)

// Time is a reading of an agent's clock, or a span between two. It counts ninths of a nanosecond, in which frames at
// 30, 60, 90, 120 and 144 Hz are whole numbers, so that sixty frames make exactly one second. It ends after 32 years.
type Time int64

const (
	nanosecond Time = 9
	second          = 1e9 * nanosecond
)

// Never is later than any reading of a clock.
const Never Time = math.MaxInt64 - 1

// Seconds returns t in seconds.
func (t Time) Seconds() float64 { return float64(t) / float64(second) }

// Duration returns t rounded down to a nanosecond.
func (t Time) Duration() time.Duration { return time.Duration(t / nanosecond) }

// Add returns the time that many seconds after t, and at most [Never].
func (t Time) Add(seconds float64) Time { return t.plus(span(seconds)) }

func (t Time) plus(d Time) Time { return t + min(d, Never-t) }

// span rounds down, after allowing for the error in a decimal such as 0.3, so that a timer is never late.
func span(seconds float64) Time {
	units := seconds*float64(second) + 0.25
	switch {
	case units >= float64(Never):
		return Never
	case units > 0:
		return Time(units)
	}
	return 0
}

// frame returns the time that dt stands for. A Duration that is not a whole number of microseconds has been rounded:
// it is read as 1/n of a second if it is that to within the rounding, or as several frames at a usual rate if it is
// exactly that, and is otherwise rounded up.
func frame(dt time.Duration) Time {
	if dt >= Never.Duration() {
		return Never
	}
	exact := Time(dt) * nanosecond
	if dt%time.Microsecond == 0 {
		return exact
	}
	if rate := (second + exact/2) / exact; rate > 0 && rate <= 10_000 {
		slack := nanosecond + exact>>22 // a multiple of a rounded frame carries each frame's error
		if period := (second + rate - 1) / rate; max(period-exact, exact-period) <= slack {
			return period
		}
	}
	for _, rate := range [...]time.Duration{30, 60, 90, 120, 144, 240} {
		if one := time.Second / rate; dt%one == 0 {
			return min(Time(dt/one), Never/(second/Time(rate))) * (second / Time(rate))
		}
	}
	return exact + nanosecond
}
