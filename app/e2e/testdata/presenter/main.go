// Command presenter is the service as the tray runs it, with a test in place of the person.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"

	"github.com/beamguard/beam/app/service"
	"github.com/beamguard/beam/app/service/client"
	"github.com/beamguard/beam/app/service/wire"
	"github.com/beamguard/beam/core/approval"
)

func main() {
	home := flag.String("home", "", "the state folder")
	driven := flag.Bool("driven", false, "print each list of live requests, read answers, and be killed at the end of input")
	knock := flag.Bool("knock", false, "be a client instead, and print whether the service takes it for a person")
	flag.Parse()
	if *knock {
		c, err := client.Dial(*home)
		must(err)
		fmt.Println("refusal:", c.CheckPerson())
		return
	}
	broker := service.NewBroker(*home)
	broker.Attend(func() bool { return true })
	options := service.Options{StateDir: *home, Version: "presenter", Tray: true, Broker: broker}
	if *driven {
		options.OnReady = func() {
			go show(broker)
			go answer(broker)
		}
	}
	must(service.Run(context.Background(), options))
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func show(broker *approval.Broker) {
	changes, _ := broker.Watch()
	for ; ; <-changes {
		live := []approval.Pending{}
		for _, p := range broker.Pending() {
			if p.Live {
				live = append(live, p)
			}
		}
		must(wire.Send(os.Stdout, live))
	}
}

func answer(broker *approval.Broker) {
	for receive := wire.Receiver(os.Stdin); ; {
		var r wire.Request
		if receive(&r) != nil {
			self, err := os.FindProcess(os.Getpid())
			must(err)
			must(self.Kill())
			return
		}
		must(broker.Answer(context.Background(), r.ID, r.Reply, 0))
	}
}
