package table

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/internal/amount"
)

const (
	// Lists are sought in objects down to wrapperDepth, and wrapperMembers of those are remembered.
	wrapperDepth   = 4
	wrapperMembers = 1000
)

// A wrapper is a file's one object, which may hold the table as a list, as columns, or be it.
type wrapper struct {
	members []member
	count   int
	// top counts the outermost members by their shape.
	top [shapeCount]int
}

type shape int

const (
	scalarShape shape = iota
	objectShape
	// valuesShape is a list of scalars, and rowsShape one of lists or objects.
	valuesShape
	rowsShape
	shapeCount
)

type member struct {
	path   []string
	shape  shape
	length int
	// values are the start of a list of scalars, or the scalar.
	values []string
	// ofLists is set for rows that have no keys.
	ofLists bool
}

func (m member) name() string { return strings.Join(m.path, ".") }

// survey notes the members of the object that was just opened.
func (w *wrapper) survey(s *jsonStream, path []string) error {
	for s.More() {
		key, err := s.token()
		if err != nil {
			return err
		}
		opening, err := s.token()
		m := member{path: append(slices.Clone(path), fmt.Sprint(key))}
		switch {
		case err != nil:
		case opening == json.Delim('['):
			err = m.measure(s, len(w.members) < wrapperMembers/10)
		case opening != json.Delim('{'):
			m.values = []string{clip(fmt.Sprint(opening), quotedBytes)}
		case len(m.path) < wrapperDepth:
			m.shape, err = objectShape, w.survey(s, m.path)
		default:
			m.shape, err = objectShape, s.skip()
		}
		if err != nil {
			return err
		}
		w.remember(m)
	}
	_, err := s.token()
	return err
}

func (w *wrapper) remember(m member) {
	if len(m.path) == 1 {
		w.top[m.shape]++
	}
	if m.shape == objectShape {
		return
	}
	if w.count++; len(w.members) < wrapperMembers || m.shape == rowsShape && len(w.members) < 2*wrapperMembers {
		w.members = append(w.members, m)
	}
}

// measure counts the items of the list that was just opened.
func (m *member) measure(s *jsonStream, keepValues bool) error {
	m.shape = valuesShape
	for ; s.More(); m.length++ {
		raw, err := s.value()
		if err != nil {
			return err
		}
		if item := Value(raw); item.isList() || item.isObject() {
			m.shape, m.ofLists = rowsShape, item.isList()
		} else if keepValues && len(m.values) < wrapperMembers {
			m.values = append(m.values, strings.Clone(clip(item.String(), 200)))
		}
	}
	_, err := s.token()
	return err
}

func (w *wrapper) read(j *jsonRows, t *text) error {
	b := j.b
	lists := w.lists()
	// Records by their key may each hold a list of their own.
	if objects := w.top[objectShape]; w.holdsOnly(objectShape) && (len(lists) == 0 || objects > 1 && len(lists) >= objects && b.opts.Sheet == "") {
		return w.readObjects(j, t)
	}
	if len(lists) == 0 {
		return w.readWhole(j, t)
	}
	for _, m := range lists {
		b.table.Sheets = append(b.table.Sheets, Sheet{Name: m.name()})
	}
	chosen, err := b.findSheet()
	if err != nil {
		return err
	}
	list := slices.MaxFunc(lists, func(a, b member) int { return a.length - b.length })
	if chosen < 0 {
		// A schema or an index may well be longer.
		chosen = slices.IndexFunc(lists, func(m member) bool { return m.name() == "data" })
	}
	if chosen >= 0 {
		list = lists[chosen]
	}
	b.table.Sheet = list.name()
	return w.readList(j, t, list, w.count-len(lists))
}

func (w *wrapper) holdsOnly(s shape) bool {
	var only [shapeCount]int
	only[s] = w.top[s]
	return w.top[s] > 0 && w.top == only
}

// lists returns those of rows. An answer that found nothing has one too, told from a record's empty list by its name or a count beside it.
func (w *wrapper) lists() (lists []member) {
	isRows := func(m member) bool { return m.shape == rowsShape }
	hasRows := slices.ContainsFunc(w.members, isRows)
	hasNoResults := slices.ContainsFunc(w.members, func(m member) bool {
		return m.shape == scalarShape && m.values[0] == "0" && m.isCalled("total", "count", "totalcount", "totalresults", "totalitems", "resultcount")
	})
	for i, m := range w.members {
		if m.shape == valuesShape && m.length == 0 && !w.holdsOnly(objectShape) && (m.name() == "data" || !hasRows && lists == nil &&
			(hasNoResults || m.isCalled("data", "items", "results", "records", "rows", "entries", "hits", "value"))) {
			w.members[i].shape, w.members[i].ofLists = rowsShape, true
		}
		if isRows(w.members[i]) {
			lists = append(lists, w.members[i])
		}
	}
	return lists
}

// readList reads one list, with the names and labels that stand beside it. left counts the members that are no list of rows.
func (w *wrapper) readList(j *jsonRows, t *text, list member, left int) error {
	named := list.ofLists && slices.ContainsFunc(w.members, member.namesColumns)
	if j.labelled = named && slices.ContainsFunc(w.members, func(m member) bool { return m.labelsRows(list) }); j.labelled {
		j.keys.add("index")
	}
	var rest []string
	for _, m := range w.members {
		switch {
		case named && m.namesColumns():
			for _, name := range m.values {
				j.keys.add(name)
			}
			j.b.name(j.keys.names)
			named = false
			left--
		case j.labelled && m.shape == valuesShape && m.labelsRows(list):
			left--
		case m.shape == scalarShape:
			rest = append(rest, clip(m.name(), quotedBytes)+"="+quote(m.values[0]))
		case m.shape == valuesShape:
			rest = append(rest, clip(m.name(), quotedBytes)+" ("+amount.Of(m.length, "value")+")")
		}
	}
	if left > 0 {
		j.b.note(Note{Text: "Left out beside the list: " + listSome(rest, left)})
	}
	s := openJSON(t)
	if err := s.enter(list.path); err != nil {
		return err
	}
	if j.labelled {
		return j.readLabelled(s)
	}
	return j.readList(s)
}

func (m member) namesColumns() bool {
	return m.shape == valuesShape && m.isCalled("columns", "header", "headers", "fields", "cols")
}

func (m member) isCalled(names ...string) bool {
	return slices.Contains(names, strings.ToLower(strings.ReplaceAll(m.path[len(m.path)-1], "_", "")))
}

// enter passes everything up to the opening of the list at path.
func (s *jsonStream) enter(path []string) error {
	_, err := s.token()
	for err == nil && len(path) > 0 {
		var key, opening json.Token
		if key, err = s.token(); err != nil {
			return err
		}
		if key == json.Delim('}') {
			return fmt.Errorf("its JSON has more than one member on the way to %s", quote(path[0]))
		}
		opening, err = s.token()
		switch last := len(path) == 1; {
		case key == path[0] && (last && opening == json.Delim('[') || !last && opening == json.Delim('{')):
			path = path[1:]
		case opening == json.Delim('[') || opening == json.Delim('{'):
			err = s.skip()
		}
	}
	return err
}

// readObjects reads an object of objects: as columns, as records by their key, or as one record.
func (w *wrapper) readObjects(j *jsonRows, t *text) error {
	switch way, err := orient(t); {
	case err != nil:
		return err
	case way == asColumns:
		return j.readColumns(t)
	case w.top[objectShape] == 1:
		return w.readWhole(j, t)
	case way == asEither:
		j.b.note(Note{Text: "Each object was read as a row; if each is a column, as pandas saves them, rows and columns are swapped"})
	}
	return j.readKeyed(t)
}

// readWhole reads an object with no list of rows: as values by their row's label, as columns, or as one record.
func (w *wrapper) readWhole(j *jsonRows, t *text) error {
	if w.holdsOnly(scalarShape) && w.count > 1 && !slices.ContainsFunc(w.members, func(m member) bool { return isName(m.name()) }) {
		return j.readKeyed(t)
	}
	raw, err := openJSON(t).value()
	if errors.Is(err, errLongRow) {
		return errors.New("its JSON is one very large object with no list of records; save it as such a list")
	}
	if err != nil {
		return err
	}
	if !w.holdsOnly(valuesShape) {
		return j.add(nil, Value(raw))
	}
	var names []string
	var columns [][]Value
	length := 0
	for name, list := range Value(raw).members() {
		names, columns = append(names, name), append(columns, slices.Collect(list.parts()))
		length = max(length, len(columns[len(columns)-1]))
	}
	j.b.name(names)
	for row := 0; row < length && err == nil; row++ {
		r := record{line: row + 1, cells: make([]cell, len(columns))}
		for i, column := range columns {
			if row < len(column) {
				r.cells[i] = column[row].cell()
			}
		}
		err = j.b.add(r)
	}
	return err
}

func (j *jsonRows) readKeyed(t *text) error {
	j.keys.add("key")
	var refusal error
	err := eachMember(t, func(key string, value Value) bool {
		refusal = j.add([]Value{Text(key)}, value)
		return refusal == nil
	})
	return cmp.Or(err, refusal)
}
