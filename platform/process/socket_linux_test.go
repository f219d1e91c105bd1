package process

import (
	"net"
	"net/netip"
	"os"
	"testing"
)

func TestUserAtPort(t *testing.T) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	server := netip.MustParseAddrPort(listener.Addr().String())
	conn, err := net.DialTCP("tcp", nil, net.TCPAddrFromAddrPort(server))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	client := netip.MustParseAddrPort(conn.LocalAddr().String())
	if uid, known := UserAtPort(int(client.Port()), int(server.Port())); !known || uid != os.Getuid() {
		t.Errorf("got %d, %t", uid, known)
	}
	const table = `  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt   uid
   0: 0100007F:1F90 0100007F:C350 01 00000000:00000000 00:00000000 00000000  4001
   1: 0200007F:C350 0100007F:1F90 01 00000000:00000000 00:00000000 00000000     0
   2: 0100007F:C350 0100007F:1F90 01 00000000:00000000 00:00000000 00000000  4002
   3: 0100007F:C351 0100007F:1F90 06 00000000:00000000 00:00000000 00000000     0`
	if uid, _ := userIn(table, 50000, 8080); uid != 4002 {
		t.Errorf("took %d for the client", uid)
	}
	if _, known := userIn(table, 50001, 8080); known {
		t.Error("a closed connection has an owner")
	}
}
