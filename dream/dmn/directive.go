package dmn

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/store"
)

// These keep a project's directives within a prompt.
const maxDirective, mostDirectives = 500, 20

const directiveUsage = "add TEXT | list | rm N"

// A Directive is a standing order of the owner's, for one project.
type Directive struct {
	ID   int64  `json:"id"`
	Text string `json:"text"`
}

// Directives returns a project's, the oldest first.
func (n *Network) Directives(project string) (all []Directive, err error) {
	err = n.DB.Each(func(rows *sql.Rows) error {
		var d Directive
		err := rows.Scan(&d.ID, &d.Text)
		all = append(all, d)
		return err
	}, `SELECT id, text FROM dmn_directives WHERE project = ? ORDER BY id`, project)
	return all, err
}

var errNotOwner = errors.New("only the owner can change directives, by typing /directive")

func (n *Network) directive(ctx context.Context, c *feature.Caller, line string) (string, error) {
	project := c.Project.Root
	verb, rest, _ := strings.Cut(shift.OneLine(line, len(line)+1), " ")
	all, err := n.Directives(project)
	switch {
	case err != nil:
		return "", err
	case c.Stranger:
		return "", errNotOwner
	case verb == "" || verb == "list" && rest == "":
		return listDirectives(all), nil
	case verb != "add" && verb != "rm":
		return "", feature.Usagef("use /directive %s", directiveUsage)
	}
	maker, err := n.Desk.MakerOf(ctx)
	switch {
	case err != nil:
		return "", err
	// Anyone in earshot can speak.
	case c.Unattended || c.Spoken || maker.Job != 0:
		return "", errNotOwner
	case verb == "rm":
		return n.removeDirective(project, all, rest)
	case maker.HoldsSecret != nil && maker.HoldsSecret(rest):
		return "", feature.Usagef("that holds a secret, and a directive is stored and shown to the model; leave the secret out")
	}
	return n.addDirective(project, all, rest)
}

func listDirectives(all []Directive) string {
	if len(all) == 0 {
		return "This project has no directive. `/directive add TEXT` sets a standing order for blessed mode's idle time."
	}
	var lines []string
	for _, d := range all {
		lines = append(lines, fmt.Sprintf("- Directive %d: %s", d.ID, d.Text))
	}
	return strings.Join(lines, "\n")
}

func (n *Network) addDirective(project string, all []Directive, text string) (string, error) {
	if inner := strings.TrimPrefix(strings.TrimSuffix(text, `"`), `"`); len(inner) == len(text)-2 && !strings.Contains(inner, `"`) {
		text = strings.TrimSpace(inner)
	}
	same := slices.IndexFunc(all, func(d Directive) bool { return strings.EqualFold(d.Text, text) })
	switch {
	case text == "":
		return "", feature.Usagef("a directive needs its words, as in /directive add keep the README true to the code")
	case utf8.RuneCountInString(text) > maxDirective:
		return "", feature.Usagef("a directive has at most %d letters; put the details in a file of the project, and name that", maxDirective)
	case same >= 0:
		return fmt.Sprintf("That is directive %d already.", all[same].ID), nil
	case len(all) >= mostDirectives:
		return "", feature.Usagef("a project has at most %d directives; `/directive rm N` removes one", mostDirectives)
	}
	var id int64
	err := n.DB.Write(store.Synced, func(tx *sql.Tx) error {
		return tx.QueryRow(`INSERT INTO dmn_directives (project, text) VALUES (?, ?) RETURNING id`, project, text).Scan(&id)
	})
	if err != nil {
		return "", err
	}
	n.Ring()
	return fmt.Sprintf("Added directive %d. It is followed while blessed mode is on in this project with nothing queued; see `/dmn`.", id), nil
}

func (n *Network) removeDirective(project string, all []Directive, word string) (string, error) {
	id, _ := strconv.ParseInt(strings.TrimPrefix(word, "#"), 10, 64)
	at := slices.IndexFunc(all, func(d Directive) bool { return d.ID == id })
	if at < 0 {
		return "", feature.Usagef("this project has no directive %q; `/directive list` shows their numbers", word)
	}
	if err := n.DB.Exec(store.Synced, `DELETE FROM dmn_directives WHERE id = ?`, id); err != nil {
		return "", err
	}
	// A cycle under way has been given the order, whether or not it cites it.
	n.halt(project, fmt.Sprintf("you removed directive %d", id))
	return fmt.Sprintf("Removed directive %d: %s", id, all[at].Text), nil
}
