package netenv

import (
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

func rootVariables() []string {
	return []string{"SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"}
}

// A rootSource is a PEM file, or a folder of them, and the variable that named it.
type rootSource struct{ variable, path string }

func rootSources(getenv func(string) string) []rootSource {
	var sources []rootSource
	for _, variable := range rootVariables() {
		for _, path := range filepath.SplitList(getenv(variable)) {
			if path != "" {
				sources = append(sources, rootSource{variable, path})
			}
		}
	}
	return sources
}

// loadRoots adds the sources to the system's authorities; nil stands for the
// system's alone. A stale variable must not stop a connection that the system
// trusts anyway, so problems are kept to explain a later refusal.
func loadRoots(sources []rootSource) (roots *x509.CertPool, problems error) {
	if len(sources) == 0 {
		return nil, nil
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	for _, source := range sources {
		if err := addRoots(roots, source.path); err != nil {
			problems = errors.Join(problems, fmt.Errorf("%s must name PEM certificates: %w", source.variable, err))
		}
	}
	return roots, problems
}

func addRoots(roots *x509.CertPool, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	files := []string{path}
	if info.IsDir() {
		entries, err := os.ReadDir(path)
		if err != nil {
			return err
		}
		files = nil
		for _, entry := range entries {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	added := false
	for _, file := range files {
		pem, err := os.ReadFile(file)
		if err != nil && !info.IsDir() {
			return err
		}
		added = roots.AppendCertsFromPEM(pem) || added
	}
	if !added {
		return fmt.Errorf("%s holds none", path)
	}
	return nil
}
