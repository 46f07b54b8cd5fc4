package talk

import "sync"

// A serial runs jobs one at a time, in order, and makes nobody wait to add one. With none it has no goroutine.
type serial struct {
	mu      sync.Mutex
	jobs    []func()
	running bool
}

func (s *serial) do(job func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.jobs = append(s.jobs, job); !s.running {
		s.running = true
		go s.run()
	}
}

// wait must not be called from a job.
func (s *serial) wait(job func()) {
	done := make(chan struct{})
	s.do(func() {
		defer close(done)
		job()
	})
	<-done
}

func (s *serial) run() {
	for {
		s.mu.Lock()
		jobs := s.jobs
		s.jobs, s.running = nil, len(jobs) > 0
		s.mu.Unlock()
		if len(jobs) == 0 {
			return
		}
		for _, job := range jobs {
			job()
		}
	}
}
