package chrome

// DropPipe cuts the line to a Chrome that goes on running.
func (b *Browser) DropPipe() error { return b.conn.pipe.Close() }

// Stopped is closed when its processes have gone.
func (b *Browser) Stopped() <-chan struct{} { return b.stopped }
