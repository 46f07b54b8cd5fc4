package statefile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"github.com/tailscale/hujson"
)

// ReadJSON decodes a file that oa itself writes. A missing file gives the zero value.
func ReadJSON[T any](path string) (T, error) {
	data, err := Read(path)
	if err != nil {
		return *new(T), err
	}
	return decode[T](path, data)
}

// UpdateJSON is Update for a file that ReadJSON reads. A field that T lacks may
// come from a newer oa, so such a file is refused rather than stripped of it.
func UpdateJSON[T any](path string, change func(*T) error) error {
	return Update(path, func(old []byte) ([]byte, error) {
		value, err := decode[T](path, old)
		if err != nil {
			return nil, err
		}
		strict := json.NewDecoder(bytes.NewReader(standard(old)))
		strict.DisallowUnknownFields()
		if err := strict.Decode(new(T)); err != nil && old != nil {
			return nil, fmt.Errorf("%s was left as it is: %w; upgrade oa, or remove that field", path, err)
		}
		if err := change(&value); err != nil {
			return nil, err
		}
		data, err := json.MarshalIndent(value, "", "  ")
		return append(data, '\n'), err
	})
}

// standard takes out the comments and trailing commas of a file that a person has edited.
func standard(data []byte) []byte {
	if utf8.Valid(data) && json.Valid(data) {
		return data
	}
	text := append(Text(data), '\n')
	if plain, err := hujson.Standardize(bytes.Clone(text)); err == nil {
		return plain
	}
	plain, _ := hujson.Standardize(Pasted(text))
	return plain
}

// decode keeps the decoder's own words out of its error: they quote the file, which may hold keys.
func decode[T any](path string, data []byte) (T, error) {
	var value T
	if data != nil && json.Unmarshal(standard(data), &value) != nil {
		return value, fmt.Errorf("%s is damaged and was left as it is; repair its JSON, or move it away to start afresh", path)
	}
	return value, nil
}
