package telegramtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A Spec is the Bot API as PaulSonOfLars/telegram-bot-api-spec transcribes it in api.json.
type Spec struct {
	Methods map[string]definition `json:"methods"`
	Types   map[string]definition `json:"types"`
}

type definition struct {
	Fields   []field  `json:"fields"`
	Subtypes []string `json:"subtypes"`
	Returns  []string `json:"returns"`
}

type field struct {
	Name        string   `json:"name"`
	Types       []string `json:"types"`
	Required    bool     `json:"required"`
	Description string   `json:"description"`
}

// LoadSpec reads telegram/api.json from the folder that OA_CORPUS names. With none named, it returns nil.
func LoadSpec() (*Spec, error) {
	corpus := os.Getenv("OA_CORPUS")
	if corpus == "" {
		return nil, nil
	}
	spec := new(Spec)
	data, err := os.ReadFile(filepath.Join(corpus, "telegram", "api.json"))
	if err == nil {
		err = json.Unmarshal(data, spec)
	}
	if err != nil {
		return nil, fmt.Errorf("read the Bot API's description below OA_CORPUS: %w", err)
	}
	return spec, nil
}

// Check returns how a request differs from the API: in its method, or by a parameter that is missing, unknown or of the wrong type.
func (s *Spec) Check(method string, params Params) error {
	def, known := s.Methods[method]
	if !known {
		return fmt.Errorf("the API has no method %q", method)
	}
	return checkFields(def.Fields, params, func(f field, p Param) error {
		switch {
		case p.Upload != nil && slices.Contains(f.Types, "InputFile"):
			return nil
		case p.Upload != nil:
			return errors.New("takes no file")
		case p.InForm && slices.Contains(f.Types, "String"):
			return nil
		}
		return s.CheckValue(json.RawMessage(p.Raw), f.Types...)
	})
}

// CheckValue returns why a JSON value has none of the types, such as "Array of Update".
func (s *Spec) CheckValue(value json.RawMessage, types ...string) error {
	var faults []error
	for _, name := range types {
		err := s.checkType(value, name)
		if err == nil {
			return nil
		}
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}

func (s *Spec) checkType(value json.RawMessage, name string) error {
	def := s.Types[name]
	item, isArray := strings.CutPrefix(name, "Array of ")
	var items []json.RawMessage
	var members map[string]json.RawMessage
	fits := false
	switch {
	case string(value) == "null", name == "InputFile":
	case name == "String":
		fits = json.Unmarshal(value, new(string)) == nil
	case name == "Integer":
		_, err := strconv.ParseInt(string(value), 10, 64)
		fits = err == nil
	case name == "Float":
		fits = json.Unmarshal(value, new(float64)) == nil
	case name == "Boolean":
		fits = json.Unmarshal(value, new(bool)) == nil
	case len(def.Subtypes) > 0:
		return s.CheckValue(value, def.Subtypes...)
	case isArray:
		fits = json.Unmarshal(value, &items) == nil
		for i, v := range items {
			if err := s.checkType(v, item); err != nil {
				return fmt.Errorf("item %d: %w", i, err)
			}
		}
	case json.Unmarshal(value, &members) == nil:
		return checkFields(def.Fields, members, s.checkMember)
	}
	if !fits {
		return fmt.Errorf("%.80s is no %s", value, name)
	}
	return nil
}

// checkMember also holds a type field to the constant that tells subtypes apart, which only its description names.
func (s *Spec) checkMember(f field, value json.RawMessage) error {
	if _, constant, fixed := strings.Cut(f.Description, ", must be "); fixed && f.Name == "type" && string(value) != strconv.Quote(constant) {
		return fmt.Errorf("%s is not %q", value, constant)
	}
	return s.CheckValue(value, f.Types...)
}

func checkFields[V any](fields []field, given map[string]V, check func(field, V) error) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		i := slices.IndexFunc(fields, func(f field) bool { return f.Name == name })
		if i < 0 {
			return fmt.Errorf("%s: the API has no such field", name)
		}
		if err := check(fields[i], given[name]); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	for _, f := range fields {
		if _, set := given[f.Name]; f.Required && !set {
			return fmt.Errorf("%s is required", f.Name)
		}
	}
	return nil
}
