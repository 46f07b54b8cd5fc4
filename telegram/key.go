package telegram

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/netenv"
	"github.com/oa/oa/internal/secrets"
	"github.com/oa/oa/telegram/botapi"
)

var apiURL = config.String("telegram.apiUrl", botapi.DefaultURL, "The Bot API server. The bot's token is kept for this address alone.").Check(checkURL).HomeOnly()

func checkURL(text string) error {
	u, err := url.Parse(text)
	switch {
	case err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || strings.ContainsAny(text, "?#"):
		return errors.New("wants an http or https address with no query, such as " + botapi.DefaultURL)
	case u.User != nil || slices.ContainsFunc(strings.Split(u.Path, "/"), isToken):
		return errors.New("wants the server's address alone; the token goes after `/telegram --key`")
	}
	return nil
}

// checkPatience is how long a person waits for Telegram's word on a token.
const checkPatience = 8 * time.Second

const howToGetAKey = "send /newbot to @BotFather on Telegram, and give its token to `/telegram --key TOKEN`"

var errNoKey = errors.New("there is no token")

// A route is all that reaching a bot takes. The bridge connects anew when it changes.
type route struct {
	url, token string
	// network holds the proxy and certificate variables.
	network string
}

func serverOf(c *feature.Caller) string { return strings.TrimRight(apiURL.Get(c.Settings), "/") }

// keyScope lies below the server's address, where the token really goes, so that a model on the same host is never sent it.
func keyScope(server string) string { return server + "/bot" }

func routeWith(c *feature.Caller, token string) route {
	network := slices.DeleteFunc(slices.Clone(c.Environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !netenv.Relevant(name)
	})
	return route{serverOf(c), token, strings.Join(network, "\x00")}
}

// savedRoute returns the route with the token that is kept for the caller's server.
func savedRoute(c *feature.Caller) (route, error) {
	server := serverOf(c)
	token, err := secrets.NewStore(c.Home).Key(keyScope(server), nil)
	switch {
	case err != nil:
		return route{}, err
	case token == "" && server != botapi.DefaultURL:
		return route{}, fmt.Errorf("%w for %s; %s", errNoKey, server, howToGetAKey)
	case token == "":
		return route{}, fmt.Errorf("%w; %s", errNoKey, howToGetAKey)
	}
	return routeWith(c, cleanToken(token)), nil
}

func (r route) dial() (*botapi.Client, error) {
	network := feature.Caller{Environ: strings.Split(r.network, "\x00")}
	return botapi.New(r.url, r.token, netenv.Client(network.Getenv))
}

// identify asks whose the token is.
func (r route) identify(ctx context.Context) (botapi.User, error) {
	client, err := r.dial()
	if err != nil {
		return botapi.User{}, err
	}
	defer client.Close()
	limited, cancel := context.WithTimeout(ctx, checkPatience)
	defer cancel()
	bot, err := client.GetMe(limited)
	if err != nil && ctx.Err() == nil && limited.Err() != nil {
		err = fmt.Errorf("%w within %s", botapi.ErrUnavailable, checkPatience)
	}
	return bot, err
}

// fingerprint tells one token from another, and gives none away.
func (r route) fingerprint() string {
	sum := sha256.Sum256([]byte(r.url + "\x00" + r.token))
	return fmt.Sprintf("%x", sum[:8])
}

// cleanToken undoes what comes along with a pasted token: quotes, unseen characters, and the "bot" of a URL.
func cleanToken(text string) string {
	text = strings.Trim(text, "\"'`“”‘’„«»<>,. \u200b\u200e\u200f\ufeff")
	if len(text) > 3 && strings.EqualFold(text[:3], "bot") {
		if _, err := botapi.BotID(text[3:]); err == nil {
			return text[3:]
		}
	}
	return text
}

func isToken(word string) bool {
	_, err := botapi.BotID(cleanToken(word))
	return err == nil
}

// saveKey checks a token, or the variable that holds one, and keeps it unless the server refuses it.
func (s *Service) saveKey(ctx context.Context, c *feature.Caller, given string) (string, error) {
	given = cleanToken(given)
	token, err := secrets.Resolve(given, c.Getenv)
	if err != nil {
		return "", feature.Usagef("%v", err)
	}
	r := routeWith(c, cleanToken(token))
	_, misshapen := botapi.BotID(r.token)
	// Other servers hand out other tokens, so there the server's word counts.
	if misshapen != nil && r.url == botapi.DefaultURL {
		return "", feature.Usagef("%v. Nothing was saved", misshapen)
	}
	bot, err := r.identify(ctx)
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil && misshapen != nil:
		return "", feature.Usagef("%v. Nothing was saved", misshapen)
	case errors.Is(err, botapi.ErrUnauthorized):
		return "", feature.Usagef("Telegram refuses that token: it is incomplete, or was revoked. @BotFather shows the present one under /mybots. Nothing was saved")
	}
	unchecked := err
	if unchecked == nil {
		if err := s.meet(r, bot); err != nil {
			return "", err
		}
	}
	store := secrets.NewStore(c.Home)
	if err := store.SaveKey(keyScope(r.url), given); err != nil {
		return "", err
	}
	// The bridge has no client, so the value of a $VARIABLE has to be kept too.
	if err := store.Remember(c.Environ); err != nil {
		return "", err
	}
	if unchecked != nil {
		return fmt.Sprintf("The token is saved, but could not be checked (%v).", unchecked), nil
	}
	return "The token of " + nameOf(bot) + " is saved.", nil
}

func nameOf(bot botapi.User) string {
	if bot.Username == "" {
		return cmp.Or(bot.FirstName, "the bot")
	}
	return "@" + bot.Username
}
