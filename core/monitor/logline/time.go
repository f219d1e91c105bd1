package logline

import (
	"bytes"
	"time"

	"github.com/beamguard/beam/core/ascii"
)

// These stand in for time.Parse, which would cost a string and more than the rest of the line.

func month(b []byte) int64 {
	const names = "janfebmaraprmayjunjulaugsepoctnovdec"
	for i := 0; i < len(names); i += 3 {
		if b[0]|0x20 == names[i] && b[1]|0x20 == names[i+1] && b[2]|0x20 == names[i+2] {
			return int64(i/3 + 1)
		}
	}
	return -1
}

// fraction reads the digits after a decimal point as nanoseconds, and says how many there were.
func fraction(b []byte) (nanos int64, n int) {
	for scale := int64(1e8); n < len(b) && ascii.IsDigit(b[n]); n, scale = n+1, scale/10 {
		nanos += int64(b[n]-'0') * scale
	}
	return nanos, n
}

// zone reads "Z", "+0100", " +0100" or "+01:00", and says how long that was.
func zone(b []byte) (offset time.Duration, n int) {
	if hasPrefix(b, "Z") {
		return 0, 1
	}
	if hasPrefix(b, " ") {
		n++
	}
	if len(b) < n+5 || b[n] != '+' && b[n] != '-' {
		return 0, 0
	}
	sign, hours := b[n], number(b[n+1:n+3])
	if n += 3; b[n] == ':' && len(b) >= n+3 {
		n++
	}
	minutes := number(b[n : n+2])
	if hours < 0 || hours > 14 || minutes < 0 {
		return 0, 0
	}
	if offset = time.Duration(hours*60+minutes) * time.Minute; sign == '-' {
		offset = -offset
	}
	return offset, n + 2
}

// clock reads "10:00:00" at b[at:], with any fraction and zone, and returns where it ends, or 0.
// A time with no zone is local unless utc is set.
func clock(year, month, day int64, b []byte, at int, utc bool) (time.Time, int) {
	if len(b) < at+8 || b[at+2] != ':' || b[at+5] != ':' {
		return time.Time{}, 0
	}
	hour, minute, second := number(b[at:at+2]), number(b[at+3:at+5]), number(b[at+6:at+8])
	if year < 1970 || month < 1 || month > 12 || day < 1 || day > 31 || uint64(hour) > 23 || uint64(minute) > 59 || uint64(second) > 60 {
		return time.Time{}, 0
	}
	var nanos int64
	if at += 8; len(b) > at+1 && (b[at] == '.' || b[at] == ',') && ascii.IsDigit(b[at+1]) {
		var n int
		nanos, n = fraction(b[at+1:])
		at += 1 + n
	}
	offset, n := zone(b[at:])
	place := time.UTC
	if n == 0 && !utc {
		place = time.Local
	}
	when := time.Date(int(year), time.Month(month), int(day), int(hour), int(minute), int(second), int(nanos), place)
	return when.Add(-offset).UTC(), at + n
}

// isoTime reads "2027-01-02T10:00:00Z" at the start of b, also with slashes or a space, and returns its length, or 0.
func isoTime(b []byte, utc bool) (time.Time, int) {
	if len(b) < 19 || b[4] != b[7] || b[4] != '-' && b[4] != '/' || b[10] != 'T' && b[10] != ' ' && b[10] != '\t' {
		return time.Time{}, 0
	}
	return clock(number(b[:4]), number(b[5:7]), number(b[8:10]), b, 11, utc)
}

// commonTime does the same for "02/Jan/2027:10:00:00 +0000".
func commonTime(b []byte) (time.Time, int) {
	if len(b) < 20 || b[2] != '/' || b[6] != '/' {
		return time.Time{}, 0
	}
	return clock(number(b[7:11]), month(b[3:6]), number(b[:2]), b, 12, false)
}

// syslogTime does the same for "Jan  2 10:00:00", taking the latest year that does not put it in the future.
func syslogTime(b []byte) (time.Time, int) {
	if len(b) < 15 || b[3] != ' ' || b[6] != ' ' || b[9] != ':' {
		return time.Time{}, 0
	}
	latest := time.Now().Add(48 * time.Hour)
	year, day := int64(latest.Year()), number(bytes.TrimLeft(b[4:6], " "))
	when, n := clock(year, month(b), day, b[:15], 7, false)
	if when.After(latest) {
		return clock(year-1, month(b), day, b[:15], 7, false)
	}
	return when, n
}

// anyTime reads a field that is a time: in either form above, or in seconds to nanoseconds since 1970.
func anyTime(b []byte) time.Time {
	if when, n := commonTime(b); n > 0 {
		return when
	}
	if when, n := isoTime(b, false); n > 0 {
		return when
	}
	whole, rest := cut(b, '.')
	if len(whole) < 10 || len(whole) > 19 || len(whole)%3 != 1 || number(whole[:10]) < 0 {
		return time.Time{}
	}
	if len(whole) > 10 {
		rest = whole[10:]
	}
	nanos, _ := fraction(rest)
	return time.Unix(number(whole[:10]), nanos).UTC()
}
