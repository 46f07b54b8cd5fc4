package provider

import (
	"errors"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/oa/oa/internal/netenv"
)

// A service is a hosted provider that is known by its host name.
type service struct {
	name, host, path string
	backend          Backend
	// sites are its other hosts, which people paste in place of the API's.
	sites []string
}

func serviceAt(host string) (service, bool) {
	for _, s := range []service{
		{"OpenRouter", "openrouter.ai", "/api/v1", OpenAI, []string{"www.openrouter.ai", "api.openrouter.ai"}},
		{"Groq", "api.groq.com", "/openai/v1", OpenAI, []string{"groq.com", "console.groq.com"}},
		{"Cerebras", "api.cerebras.ai", "/v1", OpenAI, nil},
		{"DeepInfra", "api.deepinfra.com", "/v1/openai", OpenAI, nil},
		{"DeepSeek", "api.deepseek.com", "/v1", OpenAI, nil},
		{"Fireworks", "api.fireworks.ai", "/inference/v1", OpenAI, nil},
		{"Google Gemini", "generativelanguage.googleapis.com", "/v1beta/openai", OpenAI, nil},
		{"Hugging Face", "router.huggingface.co", "/v1", OpenAI, nil},
		{"Mistral", "api.mistral.ai", "/v1", OpenAI, nil},
		{"NVIDIA", "integrate.api.nvidia.com", "/v1", OpenAI, nil},
		{"Ollama Cloud", "ollama.com", "", Ollama, nil},
		{"OpenAI", "api.openai.com", "/v1", OpenAI, nil},
		{"SambaNova", "api.sambanova.ai", "/v1", OpenAI, nil},
		{"Together", "api.together.xyz", "/v1", OpenAI, []string{"api.together.ai"}},
		{"xAI", "api.x.ai", "/v1", OpenAI, nil},
	} {
		if s.host == host || slices.Contains(s.sites, host) {
			return s, true
		}
	}
	return service{}, false
}

// CleanURL turns a pasted address into an endpoint's base URL, so that every
// spelling of one server gives the same string. It drops a query, where keys
// hide, and its errors never repeat the text, which may be a key.
func CleanURL(pasted string) (string, error) {
	u, err := parsePasted(pasted)
	if err != nil {
		return "", err
	}
	if known, ok := serviceAt(u.Host); ok {
		return "https://" + known.host + known.path, nil
	}
	return u.Scheme + "://" + u.Host + basePath(u.EscapedPath()), nil
}

func parsePasted(pasted string) (*url.URL, error) {
	notURL := errors.New("the endpoint is not an http or https URL; give one like http://127.0.0.1:11434 or https://openrouter.ai/api/v1")
	text := strings.TrimFunc(pasted, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || strings.ContainsRune("\"'`<>“”‘’,;", r)
	})
	hasScheme := strings.Contains(text, "://")
	if !hasScheme {
		text = "http://" + strings.TrimPrefix(text, "//")
	}
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || strings.ContainsFunc(text, unicode.IsSpace) {
		return nil, notURL
	}
	if u.User != nil {
		return nil, errors.New("the endpoint's URL holds a user name or a password; leave that out, and give the key with " + keyFlags)
	}
	host, port := strings.ToLower(u.Hostname()), u.Port()
	if n, _ := strconv.Atoi(port); port != "" && (n < 1 || n > 65535) {
		return nil, errors.New("the endpoint's port must be from 1 to 65535")
	}
	addr, _ := netip.ParseAddr(host)
	if host == "" || addr.IsUnspecified() {
		host = "127.0.0.1"
	}
	if !hasScheme {
		nearby := addr.IsValid() || netenv.Loopback(host) || strings.HasSuffix(host, ".local") || strings.HasSuffix(host, ".lan")
		if !nearby && port == "" && !strings.Contains(host, ".") {
			// A lone word is more likely a key or a name than a host, and must not reach DNS.
			return nil, notURL
		}
		if port == "443" || port == "" && !nearby {
			u.Scheme = "https"
		}
	}
	if u.Scheme == "http" && port == "80" || u.Scheme == "https" && port == "443" {
		port = ""
	}
	u.Host = strings.TrimSuffix(net.JoinHostPort(host, port), ":")
	return u, nil
}

// basePath cuts a route off the end of a path.
func basePath(path string) string {
	segments := strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
	path = strings.TrimSuffix("/"+strings.Join(segments, "/"), "/")
	for _, route := range []string{
		"/chat/completions", "/completions", "/responses", "/embeddings", "/models",
		"/api/chat", "/api/generate", "/api/tags", "/api/show", "/api/ps", "/api/version", "/props", "/health",
	} {
		if base, ok := strings.CutSuffix(path, route); ok {
			path = base
			break
		}
	}
	for strings.HasSuffix(path, "/v1/v1") {
		path = strings.TrimSuffix(path, "/v1")
	}
	if path == "/v1" {
		return ""
	}
	return path
}

// openAIBases lists where the OpenAI routes may be under a clean URL, the likelier first.
func openAIBases(clean string) []string {
	for _, segment := range strings.Split(clean, "/")[3:] {
		if len(segment) > 1 && segment[0] == 'v' && unicode.IsDigit(rune(segment[1])) {
			return []string{clean}
		}
	}
	return []string{clean + "/v1", clean}
}

// rootOf returns where a server's own routes are, such as /props and /api/chat.
func rootOf(clean string) string {
	for _, suffix := range []string{"/v1", "/api"} {
		if root, ok := strings.CutSuffix(clean, suffix); ok && !strings.HasSuffix(root, "/") {
			return root
		}
	}
	return clean
}
