//go:build linux

package wire

import "slices"

// wl_registry's request and its events.
const (
	registryBind                   = 0
	registryGlobal, registryRemove = 0, 1
)

// A Global is an interface that the compositor offers.
type Global struct {
	Name      uint32
	Interface string
	Version   uint32
}

func (c *Conn) onRegistry(e *Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch name := e.Uint(); e.Opcode {
	case registryGlobal:
		c.globals = append(c.globals, Global{name, e.Text(), e.Uint()})
	case registryRemove:
		c.globals = slices.DeleteFunc(c.globals, func(g Global) bool { return g.Name == name })
	}
}

// Globals returns those of an interface, oldest first.
func (c *Conn) Globals(iface string) []Global {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.globals), func(g Global) bool { return g.Interface != iface })
}

// Version returns the version of an interface, or 0 if it is not offered.
func (c *Conn) Version(iface string) uint32 {
	if all := c.Globals(iface); len(all) > 0 {
		return all[0].Version
	}
	return 0
}

// BindGlobal makes an object of g, at no newer a version than newest.
func (c *Conn) BindGlobal(g Global, newest uint32, on Handler) ID {
	return c.Create(c.registry.Do(registryBind, Uint(g.Name), Text(g.Interface), Uint(min(g.Version, newest)), New{}), on)
}

// Bind makes an object of the first global of an interface, or returns 0 if there is none.
func (c *Conn) Bind(iface string, newest uint32, on Handler) ID {
	if all := c.Globals(iface); len(all) > 0 {
		return c.BindGlobal(all[0], newest, on)
	}
	return 0
}
