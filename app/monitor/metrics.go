package monitor

import (
	"context"
	"fmt"
	"net"
	"net/http"

	"github.com/beamguard/beam/mdm"
)

func (r *run) serveMetrics(ctx context.Context) (stop func(), err error) {
	address := r.config.text(mdm.MonitorMetrics)
	if address == "" {
		return func() {}, nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("serve metrics; %s takes a free HOST:PORT, such as 127.0.0.1:9464: %w", mdm.MonitorMetrics, err)
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /metrics", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		r.latest.Load().writeMetrics(w)
	})
	server := &http.Server{Handler: routes, ReadTimeout: closing, WriteTimeout: closing}
	go func() { _ = server.Serve(listener) }() // It returns only when it is closed.
	r.Notice("", "Metrics are at http://"+listener.Addr().String()+"/metrics")
	return func() { _ = server.Close() }, nil
}
