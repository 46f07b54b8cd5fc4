package secrets

import "sync"

// held maps the path of a store to what Hold last found in it.
var held sync.Map

// Hold makes this process go on with what the file holds now, should the file break. It returns why it is broken.
// A broken file is still never written.
func (s Store) Hold() error {
	c, err := s.readFile()
	if err == nil {
		held.Store(s.path, c)
	}
	return err
}

func (s Store) read() (content, error) {
	c, err := s.readFile()
	if good, ok := held.Load(s.path); err != nil && ok {
		return good.(content), nil
	}
	return c, err
}

// Path returns the store's file.
func (s Store) Path() string { return s.path }
