package table

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// An orientation is what the objects within a file's one object stand for. pandas writes columns unless told otherwise.
type orientation int

const (
	asRecords orientation = iota
	asColumns
	asEither
)

var errLargeFrame = errors.New(`its JSON is a few very large objects; save it as a list of records, in pandas with orient="records"`)

// eachMember visits the members of a text's one object until visit returns false.
func eachMember(t *text, visit func(key string, value Value) bool) error {
	s := openJSON(t)
	_, err := s.token()
	for more := true; err == nil && more && s.More(); {
		var key json.Token
		var raw json.RawMessage
		if key, err = s.token(); err == nil {
			raw, err = s.value()
		}
		more = err == nil && visit(fmt.Sprint(key), Value(raw))
	}
	return err
}

// isRowLabel reports whether a key is a number or a time, which seldom name a column.
func isRowLabel(key string) bool {
	k := kindOf(cell{text: key})
	return k.typed() && k != booleanKind || key != "" && strings.Trim(key, "0123456789") == ""
}

func isName(key string) bool { return !isRowLabel(key) }

// jsonType is the same for values of one type.
func (v Value) jsonType() byte {
	switch {
	case v.isNumber():
		return '0'
	case v.isBool():
		return 't'
	}
	return v[0]
}

// orient judges an object of objects by its start: columns share their keys, and each holds values of one type.
func orient(t *text) (orientation, error) {
	const mostObjects, mostKeys = 50, 200
	var outer, inner []string
	types, sameKeys, mixed := map[byte]bool{}, true, false
	err := eachMember(t, func(name string, object Value) bool {
		var keys []string
		var usual byte
		for key, value := range object.members() {
			if !value.isNull() {
				usual = cmp.Or(usual, value.jsonType())
				types[usual], mixed = true, mixed || usual != value.jsonType()
			}
			if keys = append(keys, strings.Clone(key)); len(keys) == mostKeys {
				break
			}
		}
		sameKeys = sameKeys && (outer == nil || slices.Equal(keys, inner))
		outer, inner = append(outer, name), keys
		return sameKeys && len(outer) < mostObjects
	})
	switch {
	case errors.Is(err, errLongRow):
		return asRecords, errLargeFrame
	case err != nil, !sameKeys, len(inner) == 0:
		return asRecords, err
	}
	switch namedOuter, namedInner := slices.ContainsFunc(outer, isName), slices.ContainsFunc(inner, isName); {
	case namedOuter && !namedInner:
		return asColumns, nil
	case mixed, len(outer) == 1, len(inner) == 1, !namedOuter && namedInner:
		return asRecords, nil
	case len(types) > 1:
		return asColumns, nil
	}
	return asEither, nil
}

// readColumns reads an object of columns that each have their values by the row's label. Labels that only count the rows are left out.
func (j *jsonRows) readColumns(t *text) error {
	names, places, size := []string{"index"}, map[string]int{}, 0
	var rows [][]cell
	counting := true
	err := eachMember(t, func(name string, column Value) bool {
		for label, value := range column.members() {
			row, known := places[label]
			if !known {
				row, counting = len(rows), counting && label == strconv.Itoa(len(rows))
				places[label], rows = row, append(rows, []cell{{text: label}})
			}
			more := max(len(names)+1-len(rows[row]), 0)
			if size += len(value) + more*cellOverhead; size > maxKeptBytes {
				return false
			}
			rows[row] = append(rows[row], make([]cell, more)...)
			rows[row][len(names)] = value.cell()
		}
		names = append(names, name)
		return true
	})
	if size > maxKeptBytes || errors.Is(err, errLongRow) {
		return errLargeFrame
	}
	from := 0
	if counting {
		from = 1
	} else {
		j.b.note(Note{Text: `Each object was read as a column, and the keys that they share as "index"`})
	}
	j.b.name(names[from:])
	for i := 0; i < len(rows) && err == nil; i++ {
		err = j.b.add(record{line: i + 1, cells: rows[i][from:]})
	}
	return err
}

// labelsRows reports whether m is the index that pandas saves beside list, and does more than count its rows.
func (m member) labelsRows(list member) bool {
	if m.name() != "index" || list.name() != "data" || m.length != list.length {
		return false
	}
	for i, label := range m.values {
		if label != strconv.Itoa(i) {
			return true
		}
	}
	return m.shape == rowsShape
}

// readLabelled reads the rest of a list of lists, each after its label in the index.
func (j *jsonRows) readLabelled(s *jsonStream) error {
	labels := openJSON(s.text)
	err := labels.enter([]string{"index"})
	for err == nil && s.More() {
		var label, row json.RawMessage
		if label, err = labels.value(); err == nil {
			row, err = s.value()
		}
		if err == nil {
			err = j.add([]Value{Value(label)}, Value(row))
		}
	}
	return err
}
