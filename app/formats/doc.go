// Package formats has only tests. They open the frozen samples as Beam's programs do. A format that only its own package can
// read is tested there, in frozen_test.go.
package formats
