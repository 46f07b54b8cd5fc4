package post

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"maps"
	"sync"
	"time"
)

const (
	// patience ends a delivery that hangs.
	patience = 2 * time.Minute
	// A failed delivery is tried again after 1, 4, 16 … seconds, mostFailures times in all, and then only when a way opens.
	firstPause   = time.Second
	mostFailures = 8
	// From its asideAfter-th failure on, a notice lets the later ones of its way pass.
	asideAfter = 3
)

// An offer is what this daemon has tried with an unseen notice.
type offer struct {
	made     bool
	round    int
	failures int
	// again is when to try after a failure, or zero.
	again time.Time
}

// A delivery is the end of one call of Deliver.
type delivery struct {
	way string
	// err is the store's, or a panic. The desk's errors are for the backoff.
	err error
}

// Serve offers the notices until ctx ends. Each way gets its own in order, one at a time, and waits for no other way.
func (o *Office) Serve(ctx context.Context) error {
	var couriers sync.WaitGroup
	defer couriers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer o.desk.Reachable(o.open)()
	o.greetStart()
	o.beginRound()

	busy := map[string]bool{}
	var ended deliveries
	for ctx.Err() == nil {
		for _, d := range ended.drain() {
			if d.err != nil {
				return d.err
			}
			delete(busy, d.way)
		}
		if o.opened.Swap(false) {
			o.greet(Opened)
			o.beginRound()
		}
		ready, again, err := o.ready(busy)
		if err != nil {
			return err
		}
		for way, id := range ready {
			busy[way] = true
			couriers.Go(func() {
				ended.add(delivery{way, o.deliver(ctx, id)})
				o.Ring()
			})
		}
		if err := o.clock.Wait(ctx, again, o.bell); err != nil {
			return err
		}
	}
	return ctx.Err()
}

type deliveries struct {
	mu   sync.Mutex
	list []delivery
}

func (d *deliveries) add(one delivery) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.list = append(d.list, one)
}

func (d *deliveries) drain() []delivery {
	d.mu.Lock()
	defer d.mu.Unlock()
	list := d.list
	d.list = nil
	return list
}

func (o *Office) open() {
	o.opened.Store(true)
	o.Ring()
}

func (o *Office) beginRound() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.round++
}

// ready returns the notice to offer now for each way that is not busy, and the time of the next retry.
func (o *Office) ready(busy map[string]bool) (ready map[string]int64, again time.Time, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	now, held, unseen := o.clock.Now(), maps.Clone(busy), map[int64]bool{}
	ready = map[string]int64{}
	err = o.db.Each(func(rows *sql.Rows) error {
		var id int64
		var way string
		if err := rows.Scan(&id, &way); err != nil {
			return err
		}
		unseen[id] = true
		last := o.offers[id]
		switch {
		case held[way]:
		// A retry that lies further off than its pause was set before the clock went back.
		case last.round != o.round, !last.again.IsZero() && (!last.again.After(now) || last.again.Sub(now) > pause(last.failures)):
			ready[way], held[way] = id, true
		case !last.again.IsZero():
			held[way] = last.failures < asideAfter
			if again.IsZero() || last.again.Before(again) {
				again = last.again
			}
		}
		return nil
	}, `SELECT id, way FROM notices WHERE settled IS NULL ORDER BY way, id`)
	maps.DeleteFunc(o.offers, func(id int64, _ offer) bool { return !unseen[id] })
	return ready, again, err
}

func pause(failures int) time.Duration { return firstPause << (2 * (failures - 1)) }

func (o *Office) deliver(ctx context.Context, id int64) (err error) {
	// This goroutine is out of the supervisor's sight.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("deliver a notice: %v", cause)
		}
	}()
	o.mu.Lock()
	round, last := o.round, o.offers[id]
	letters, err := o.letters(`id = ?`, id)
	o.mu.Unlock()
	if err != nil || len(letters) == 0 {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	seen, failure := o.desk.Deliver(limited, letters[0].Notice)
	if seen {
		return o.settle(letters[0].Key)
	}
	next := offer{made: true, round: round}
	if failure != nil && ctx.Err() == nil {
		if next.failures = 1; last.round == round {
			next.failures += last.failures
		}
		if next.failures < mostFailures {
			next.again = o.clock.Now().Add(pause(next.failures))
		}
		log.Printf("notice %s was not delivered (try %d of %d): %v", letters[0].Key, next.failures, mostFailures, failure)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.offers[id] = next
	return nil
}
