// Command feed serves a folder on loopback. Under Wine only a Windows program shares a network with Beam.
package main

import (
	"fmt"
	"net/http"
	"os"
)

func main() {
	fmt.Fprintln(os.Stderr, http.ListenAndServe(os.Args[1], http.FileServer(http.Dir(os.Args[2]))))
}
