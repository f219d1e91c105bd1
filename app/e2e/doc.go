// Package e2e drives real agents, guarded by an installed Beam, against a scripted model. Run it with `make e2e`.
//
// The commands in these tests really run, so each test starts itself again inside a sandbox with a home, an /etc
// and a loopback-only network of its own. A missing program fails a test; nothing is skipped.
//
// To add an agent, write one file that describes it as an agent and passes that to testGuard.
package e2e
