// Writes a history as JSON Lines, from several goroutines that share a register.
package main

import (
	"encoding/json"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

var (
	start = time.Now()
	mutex sync.Mutex
	log   = json.NewEncoder(os.Stdout)
)

// An error leaves out "return": the operation may still take effect.
func record(process int, f string, input any, perform func() (any, error)) {
	op := map[string]any{"process": process, "f": f, "input": input, "call": time.Since(start)}
	if output, err := perform(); err == nil {
		op["return"], op["output"] = time.Since(start), output
	}
	mutex.Lock()
	defer mutex.Unlock()
	log.Encode(op)
}

func main() {
	var register atomic.Value
	var clients sync.WaitGroup
	for process := 0; process < 4; process++ {
		clients.Add(1)
		go func(process int) {
			defer clients.Done()
			record(process, "write", process, func() (any, error) { register.Store(process); return nil, nil })
			record(process, "read", nil, func() (any, error) { return register.Load(), nil })
		}(process)
	}
	clients.Wait()
}
