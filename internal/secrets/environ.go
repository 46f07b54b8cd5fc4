package secrets

import (
	"net/url"
	"slices"
	"strings"
)

// ToolEnviron returns a client's environment without its secrets: variables with a
// secret's name, those that hold a known secret, passwords in URLs, and oa's own
// flag variables. sandboxed also lacks the ways to the display, the session bus,
// key agents and container engines, which login keeps.
func ToolEnviron(environ []string, known ...string) (sandboxed, login []string) {
	secret := NewRedactor(slices.Concat(known, valuesIn(environ))...)
	// Neither list may be nil, which os/exec would take to mean the daemon's environment.
	sandboxed, login = []string{}, []string{}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		upper := strings.ToUpper(name)
		if isSecretName(upper) || strings.HasPrefix(upper, "OA_") && upper != "OA_HOME" && upper != "OA_CACHE" {
			continue
		}
		value, _ = cutPasswords(value)
		if !isEssential(upper) && secret.Redact(value) != value {
			continue
		}
		login = append(login, name+"="+value)
		if !opensSession(upper) {
			sandboxed = append(sandboxed, name+"="+value)
		}
	}
	return dropPartialGitConfig(sandboxed), dropPartialGitConfig(login)
}

// dropPartialGitConfig removes git's numbered settings when one of them went as a
// secret, because git refuses to run with a gap in them.
func dropPartialGitConfig(environ []string) []string {
	balance := 0
	for _, entry := range environ {
		if strings.HasPrefix(entry, "GIT_CONFIG_KEY_") {
			balance++
		} else if strings.HasPrefix(entry, "GIT_CONFIG_VALUE_") {
			balance--
		}
	}
	return slices.DeleteFunc(environ, func(entry string) bool {
		return balance != 0 && strings.HasPrefix(entry, "GIT_CONFIG_COUNT=")
	})
}

// isEssential names what no command works without, even if a weak password is part of it.
func isEssential(name string) bool {
	switch name {
	case "PATH", "HOME", "USER", "LOGNAME", "SHELL", "PWD", "TMPDIR", "LANG", "SYSTEMROOT", "USERPROFILE":
		return true
	}
	return false
}

// isSecretName judges the words of a name, so that KEYBOARD and TOKENIZERS_PARALLELISM pass.
func isSecretName(name string) bool {
	if name == "SSH_AUTH_SOCK" || strings.HasPrefix(name, "GIT_CONFIG_KEY_") {
		return false
	}
	if name == "MYSQL_PWD" || name == "BW_SESSION" || strings.HasPrefix(name, "OP_SESSION_") {
		return true
	}
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !isAlphanumeric(r) }) {
		switch word = strings.TrimRight(word, "0123456789"); word {
		case "KEY", "KEYS", "PASS", "PAT", "AUTH", "AUTHORIZATION", "BEARER", "COOKIE", "CREDS", "DSN", "JWT", "WEBHOOK", "SSHPASS":
			return true
		}
		for _, ending := range []string{"TOKEN", "SECRET", "SECRETS", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "CREDENTIALS", "APIKEY", "ACCESSKEY", "SECRETKEY", "PRIVATEKEY"} {
			if strings.HasSuffix(word, ending) {
				return true
			}
		}
	}
	return false
}

func opensSession(name string) bool {
	switch name {
	case "DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET", "XAUTHORITY", "ICEAUTHORITY", "SESSION_MANAGER", "XDG_RUNTIME_DIR",
		"SWAYSOCK", "I3SOCK", "NIRI_SOCKET", "HYPRLAND_INSTANCE_SIGNATURE", "AT_SPI_BUS_ADDRESS", "PULSE_SERVER", "PIPEWIRE_REMOTE",
		"SSH_AUTH_SOCK", "SSH_AGENT_PID", "SSH_ASKPASS", "SUDO_ASKPASS", "GIT_ASKPASS", "GPG_AGENT_INFO", "GPG_TTY", "GNOME_KEYRING_CONTROL", "KRB5CCNAME",
		"DOCKER_HOST", "DOCKER_CONTEXT", "CONTAINER_HOST", "CONTAINERD_ADDRESS", "BUILDKIT_HOST",
		"TMUX", "TMUX_PANE", "STY", "NVIM", "KITTY_LISTEN_ON", "WEZTERM_UNIX_SOCKET", "WSL_INTEROP":
		return true
	}
	return strings.HasPrefix(name, "DBUS_") || strings.HasPrefix(name, "VSCODE_")
}

// valuesIn lists the values in environ that look like secrets.
func valuesIn(environ []string) (values []string) {
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		name = strings.ToUpper(name)
		_, passwords := cutPasswords(value)
		if isSecretName(name) && !describesSecret(name) && !isPublic(name, strings.TrimSpace(value)) {
			passwords = append(passwords, strings.TrimSpace(value))
		}
		values = append(values, slices.DeleteFunc(passwords, isCommonWord)...)
	}
	return values
}

// cutPasswords removes the user and password from each URL in value.
func cutPasswords(value string) (clean string, passwords []string) {
	if !strings.Contains(value, "@") {
		return value, nil
	}
	var b strings.Builder
	for i, piece := range strings.SplitAfter(value, "://") {
		authority := piece[:strings.IndexAny(piece+" ", "/ ")]
		at := strings.LastIndexByte(authority, '@')
		_, password, found := strings.Cut(authority[:max(at, 0)], ":")
		// A proxy may be given as user:password@host:port, with no scheme.
		if found && (i > 0 || piece == authority && strings.Contains(authority[at:], ":")) {
			passwords = append(passwords, password)
			if plain, err := url.PathUnescape(password); err == nil && plain != password {
				passwords = append(passwords, plain)
			}
			piece = piece[at+1:]
		}
		b.WriteString(piece)
	}
	return b.String(), passwords
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}
