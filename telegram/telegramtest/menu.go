package telegramtest

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

// A scope says who sees a menu.
type scope struct {
	Type string `json:"type"`
	Chat int64  `json:"chat_id"`
}

func (s *Server) menu(r *Request) (any, error) {
	where := scope{Type: "default"}
	var commands []Command
	err := errors.Join(r.Params.Decode("scope", &where), r.Params.Decode("commands", &commands))
	if err := errors.Join(err, checkCommands(commands)); err != nil {
		return nil, err
	}
	if where.Chat != 0 && s.rooms[where.Chat] == nil {
		return nil, refuse(http.StatusBadRequest, "chat not found")
	}
	if r.Method == "getMyCommands" {
		return append([]Command{}, s.menus[where]...), nil
	}
	s.menus[where] = commands
	return true, nil
}

func checkCommands(commands []Command) error {
	const maxCommands, maxName, maxDescription = 100, 32, 256
	if len(commands) > maxCommands {
		return errors.New("BOT_COMMANDS_TOO_MUCH")
	}
	for i, c := range commands {
		twice := slices.ContainsFunc(commands[:i], func(earlier Command) bool { return earlier.Name == c.Name })
		if twice || c.Name == "" || len(c.Name) > maxName || strings.Trim(c.Name, "abcdefghijklmnopqrstuvwxyz0123456789_") != "" {
			return fmt.Errorf("BOT_COMMAND_INVALID: %q", c.Name)
		}
		if strings.TrimSpace(c.Description) == "" || utf8.RuneCountInString(c.Description) > maxDescription {
			return fmt.Errorf("BOT_COMMAND_DESCRIPTION_INVALID: %q", c.Name)
		}
	}
	return nil
}

// Menu returns the commands that an ordinary member of a chat is offered: those of the narrowest scope that has any.
func (s *Server) Menu(chat int64) []Command {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := scope{Type: "all_private_chats"}
	if chat < 0 {
		all.Type = "all_group_chats"
	}
	for _, where := range []scope{{"chat", chat}, all, {Type: "default"}} {
		if commands := s.menus[where]; len(commands) > 0 {
			return commands
		}
	}
	return nil
}
