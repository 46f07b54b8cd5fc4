package onnx

import "encoding/binary"

// A message is an encoded protocol buffer. The field numbers in this package are those of onnx.proto.
type message []byte

func (m message) number(field, value int) message {
	return binary.AppendUvarint(binary.AppendUvarint(m, uint64(field<<3)), uint64(value))
}

func (m message) nested(field int, value message) message {
	m = binary.AppendUvarint(m, uint64(field<<3|2))
	return append(binary.AppendUvarint(m, uint64(len(value))), value...)
}

func (m message) text(field int, value string) message { return m.nested(field, message(value)) }

// A Type is that of a tensor's elements.
type Type int

// The types that graphs here use.
const (
	Float32 Type = 1
	Uint8   Type = 2
	Int8    Type = 3
	Int64   Type = 7
)

// An Attribute is a setting of an operator.
type Attribute message

// Int is an attribute of one number.
func Int(name string, value int) Attribute {
	return Attribute(message{}.text(1, name).number(3, value).number(20, 2))
}

// Ints is an attribute of a list of numbers.
func Ints(name string, values ...int) Attribute {
	m := message{}.text(1, name)
	for _, value := range values {
		m = m.number(8, value)
	}
	return Attribute(m.number(20, 7))
}

func tensorHeader(name string, kind Type, shape []int) message {
	var m message
	for _, size := range shape {
		m = m.number(1, size)
	}
	return m.number(2, int(kind)).text(8, name)
}

func valueInfo(name string, kind Type, shape []int) message {
	var sizes message
	for _, size := range shape {
		var dimension message
		if size != Any {
			dimension = dimension.number(1, size)
		}
		sizes = sizes.nested(1, dimension)
	}
	tensor := message{}.number(1, int(kind)).nested(2, sizes)
	return message{}.text(1, name).nested(2, message{}.nested(1, tensor))
}
