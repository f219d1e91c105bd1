package cli

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// parseMoment reads a time as people give it: an age, a day, or a date and time, in the zone of now unless it names
// its own. A day stands for its start, or with endOfDay for its end. Empty text is the zero time.
func parseMoment(text string, now time.Time, endOfDay bool) (time.Time, error) {
	clean := strings.ToLower(strings.TrimSpace(text))
	switch clean {
	case "":
		return time.Time{}, nil
	case "today":
		clean = now.Format(time.DateOnly)
	case "yesterday":
		clean = now.AddDate(0, 0, -1).Format(time.DateOnly)
	}
	if age, ok := parseAge(clean); ok {
		return now.Add(-age), nil
	}
	if day, err := time.ParseInLocation(time.DateOnly, clean, now.Location()); err == nil {
		if endOfDay {
			day = day.AddDate(0, 0, 1)
		}
		return day, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if moment, err := time.ParseInLocation(layout, strings.Replace(strings.ToUpper(clean), " ", "T", 1), now.Location()); err == nil {
			return moment, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time; give an age (30m, 2h, 7d, 2w), a day (today, yesterday, %s) or a moment (%s)",
		text, now.Format(time.DateOnly), now.Format("2006-01-02T15:04"))
}

// parseAge is time.ParseDuration with days and weeks.
func parseAge(text string) (time.Duration, bool) {
	for suffix, unit := range map[string]time.Duration{"d": 24 * time.Hour, "w": 7 * 24 * time.Hour} {
		if number, ok := strings.CutSuffix(text, suffix); ok {
			count, err := strconv.ParseFloat(number, 64)
			age := count * float64(unit)
			return time.Duration(age), err == nil && age >= 0 && age < math.MaxInt64
		}
	}
	age, err := time.ParseDuration(text)
	return age, err == nil && age >= 0
}

// parseLength reads the value of --for.
func parseLength(text string, longest time.Duration) (time.Duration, error) {
	d, ok := parseAge(strings.ToLower(strings.TrimSpace(text)))
	if !ok || d == 0 || d > longest {
		return 0, fmt.Errorf("--for takes a length of time of at most %s, such as 30m or 8h, and was given %q", span(longest), text)
	}
	return d, nil
}

// clock is a moment that is not far off, in local time.
func clock(t time.Time) string { return t.Local().Format("Mon 2 Jan 15:04") }

// span is a length of time in its one most telling unit.
func span(d time.Duration) string {
	switch {
	case d < 100*time.Second:
		return fmt.Sprintf("%.0f s", max(d, 0).Seconds())
	case d < 100*time.Minute:
		return fmt.Sprintf("%.0f min", d.Minutes())
	case d < 48*time.Hour:
		return fmt.Sprintf("%.0f h", d.Hours())
	}
	return fmt.Sprintf("%.0f days", d.Hours()/24)
}
