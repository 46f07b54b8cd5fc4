package table

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
)

func readJSON(b *builder, t *text) error {
	b.table.Format = JSON
	rows := &jsonRows{b: b}
	// A first value that ends within the head, with another after it, is a line of many.
	s := openJSON(&text{ctx: t.ctx, raw: io.NewSectionReader(strings.NewReader(t.head), 0, int64(len(t.head)))})
	_, err := s.value()
	lines := err == nil && s.More()

	s = openJSON(t)
	if !lines {
		if lines, err = rows.readDocument(s); !lines {
			return s.explain(err)
		}
		s = openJSON(t)
	}
	b.table.Format = JSONLines
	if err := rows.readItems(s); err != nil {
		return s.explain(err)
	}
	return s.explain(s.end())
}

// end fails unless nothing is left.
func (s *jsonStream) end() error {
	_, err := s.token()
	if errors.Is(err, io.EOF) {
		return nil
	}
	if err == nil {
		return errors.New("more JSON follows its list; keep one list, or one record a line")
	}
	return err
}

// jsonRows turns JSON values into records.
type jsonRows struct {
	b     *builder
	keys  keyIndex
	count int
	// lists is set when the first row is one. Its heading is then found as in a sheet.
	lists bool
	// labelled is set when each list comes after a label of its own.
	labelled bool
}

// readDocument reads a file of one value, unless that turns out to be the first of JSON Lines.
func (j *jsonRows) readDocument(s *jsonStream) (lines bool, err error) {
	opening, err := s.token()
	if err != nil {
		return false, err
	}
	if opening == json.Delim('[') {
		if err := j.readList(s); err != nil {
			return false, err
		}
		return false, s.end()
	}
	var w wrapper
	if err := w.survey(s, nil); err != nil || s.More() {
		return err == nil, err
	}
	if err := s.end(); err != nil {
		return false, err
	}
	return false, w.read(j, s.text)
}

// readList reads the rest of a list that was just opened.
func (j *jsonRows) readList(s *jsonStream) error {
	if err := j.readItems(s); err != nil {
		return err
	}
	_, err := s.token()
	return err
}

func (j *jsonRows) readItems(s *jsonStream) error {
	for s.More() {
		raw, err := s.value()
		if err != nil {
			return err
		}
		if err := j.add(nil, Value(raw)); err != nil {
			return err
		}
	}
	return nil
}

// add appends item to the cells that its row already has.
func (j *jsonRows) add(row []Value, item Value) error {
	if j.count++; j.count == 1 {
		j.lists = item.isList() && len(j.keys.names) == 0
	}
	switch {
	case item.isList() && (row == nil || j.labelled):
		row = slices.AppendSeq(row, item.parts())
	case j.lists:
		row = []Value{item}
	case item.isObject():
		row = j.keys.spread(row, item)
	case !item.isNull():
		row = j.keys.put(row, "value", item)
	}
	if !j.lists {
		j.b.name(j.keys.names)
	}
	r := record{line: j.count, cells: make([]cell, len(row))}
	for i, value := range row {
		r.cells[i] = value.cell()
	}
	return j.b.add(r)
}
