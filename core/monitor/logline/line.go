// Package logline reads one line of a server's or an application's log, whatever its format.
package logline

import "time"

// Line is a log line, understood. Its slices are valid only until the next line is parsed.
type Line struct {
	// Time is zero if the line has none.
	Time time.Time
	// Text is the line without any Docker, CRI or syslog wrapper. In JSON, escapes that only hide a printable
	// character, such as \u003c, are undone.
	Text []byte
	// IsRequest is true for a line of an access log. The fields below are set only then.
	IsRequest bool

	// Peer is the address that connected, and Forwarded the addresses that it passed on, as in X-Forwarded-For.
	// Peer has no port or brackets. It is empty where the line does not say for certain who connected.
	Peer, Forwarded []byte
	User, Method    []byte
	// Target is the path and query as the client sent them: the server's escaping is undone, and URL encoding is not.
	Target             []byte
	Referer, UserAgent []byte
	// Host is the site that was asked for, where the line says.
	Host []byte
	// Where the line does not say, Status is 0 and Bytes is -1.
	Status int
	Bytes  int64
}
