// Package stress runs every part of Beam that writes through every fault, as the built programs. Run it with
// `make stress`; docs/reliability.md says what must hold.
//
// To add a part, add a row to parts. Each row runs in a sandbox of its own, whose home is a small disk in memory.
package stress
