package alarm

import (
	"errors"
	"math"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// arm has the kernel ring at until by the wall clock, and as soon as that clock is set, which a resume also does.
func arm(until time.Time) (rung <-chan struct{}, stop func(), err error) {
	// A timer that is not set would not hear of a step.
	at := unix.Timespec{Sec: math.MaxInt32}
	if !until.IsZero() {
		if at, err = unix.TimeToTimespec(until); err != nil {
			return nil, nil, err
		}
	}
	fd, err := unix.TimerfdCreate(unix.CLOCK_REALTIME, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return nil, nil, err
	}
	// Being non-blocking, it is read through the runtime's poller and holds no thread.
	timer := os.NewFile(uintptr(fd), "alarm")
	setting := unix.ItimerSpec{Value: at}
	err = unix.TimerfdSettime(fd, unix.TFD_TIMER_ABSTIME|unix.TFD_TIMER_CANCEL_ON_SET, &setting, nil)
	if errors.Is(err, unix.EINVAL) {
		// Kernels that are emulated, as in some containers, lack the second flag.
		err = unix.TimerfdSettime(fd, unix.TFD_TIMER_ABSTIME, &setting, nil)
	}
	if err == nil {
		// This fails for a file that the poller did not take, whose Read would return at once.
		err = timer.SetReadDeadline(time.Time{})
	}
	if err != nil {
		_ = timer.Close()
		return nil, nil, err
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		// A count of expiries, ECANCELED after a step and the error of a closed file all end the wait.
		_, _ = timer.Read(make([]byte, 8))
	}()
	return done, func() { _ = timer.Close(); <-done }, nil
}
