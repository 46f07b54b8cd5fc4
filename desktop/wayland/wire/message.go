//go:build linux

package wire

import (
	"encoding/binary"
	"os"
)

const headerSize = 8

var order = binary.NativeEndian

// An Arg is an argument of a request.
type Arg interface{ appendTo(body []byte) []byte }

type (
	// An ID names an object. 0 is none.
	ID uint32
	// Uint is a uint argument.
	Uint uint32
	// Int is an int argument.
	Int int32
	// Fixed is a number with eight bits of fraction.
	Fixed float64
	// Text is a string argument.
	Text string
	// File is a descriptor, which travels beside the bytes. It stays the sender's to close.
	File struct{ *os.File }
	// New stands for the object that [Conn.Create] makes.
	New struct{}
)

func (a ID) appendTo(b []byte) []byte    { return order.AppendUint32(b, uint32(a)) }
func (a Uint) appendTo(b []byte) []byte  { return order.AppendUint32(b, uint32(a)) }
func (a Int) appendTo(b []byte) []byte   { return order.AppendUint32(b, uint32(a)) }
func (a Fixed) appendTo(b []byte) []byte { return Int(a * 256).appendTo(b) }
func (File) appendTo(b []byte) []byte    { return b }
func (New) appendTo(b []byte) []byte     { return ID(0).appendTo(b) }
func (a Text) appendTo(b []byte) []byte {
	b = append(Uint(len(a)+1).appendTo(b), a...)
	return append(b, make([]byte, 4-len(a)%4)...)
}

// A Request is a message to an object.
type Request struct {
	object ID
	opcode uint16
	args   []Arg
}

// Do returns a request to the object.
func (a ID) Do(opcode uint16, args ...Arg) Request { return Request{a, opcode, args} }

// Encode returns the bytes of requests.
func Encode(requests ...Request) (data []byte) {
	for _, r := range requests {
		var body []byte
		for _, arg := range r.args {
			body = arg.appendTo(body)
		}
		data = r.object.appendTo(data)
		data = order.AppendUint32(data, uint32(headerSize+len(body))<<16|uint32(r.opcode))
		data = append(data, body...)
	}
	return data
}

// An Event is a message from an object. Its arguments are read in order, and are zero past its end.
type Event struct {
	Object ID
	Opcode uint16
	body   []byte
	reader *Reader
}

// Uint reads the next argument.
func (e *Event) Uint() uint32 {
	if len(e.body) < 4 {
		return 0
	}
	value := order.Uint32(e.body)
	e.body = e.body[4:]
	return value
}

// Int reads the next argument.
func (e *Event) Int() int { return int(int32(e.Uint())) }

// ID reads the next argument.
func (e *Event) ID() ID { return ID(e.Uint()) }

func (e *Event) array() []byte {
	size := int(min(e.Uint(), uint32(len(e.body))))
	value := e.body[:size]
	e.body = e.body[min((size+3)&^3, len(e.body)):]
	return value
}

// Uints reads the next argument, an array.
func (e *Event) Uints() (values []uint32) {
	for items := (Event{body: e.array()}); len(items.body) >= 4; {
		values = append(values, items.Uint())
	}
	return values
}

// Text reads the next argument.
func (e *Event) Text() string {
	value := e.array()
	return string(value[:max(len(value)-1, 0)])
}

// File takes the next descriptor, or returns nil. A handler must take every one that its events bring, and close it.
func (e *Event) File() *os.File {
	if len(e.reader.fds) == 0 {
		return nil
	}
	fd := e.reader.fds[0]
	e.reader.fds = e.reader.fds[1:]
	return Pollable(fd)
}
