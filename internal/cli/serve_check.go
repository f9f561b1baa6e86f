package cli

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shorten/encode"
	"shorten/internal/target"
	"shorten/internal/visit"
	"shorten/store"
)

// check refuses what is mistyped or contradictory, and completes f.config.
func (f *serveFlags) check() error {
	if err := fromEnvironment(f.set); err != nil {
		return err
	}
	if port := os.Getenv("PORT"); port != "" && !f.set.Changed("listen") {
		f.listen = ":" + port
	}
	for _, pair := range [][2]string{{"listen", "domain"}, {"tls-cert", "acme-directory"}, {"tls-cert", "acme-email"}} {
		if f.set.Changed(pair[0]) && f.set.Changed(pair[1]) {
			return fmt.Errorf("--%s and --%s contradict each other; give one", pair[0], pair[1])
		}
	}
	for _, pair := range [][2]string{
		{"https-listen", "domain"}, {"http-listen", "domain"}, {"acme-directory", "domain"}, {"acme-email", "domain"},
		{"tls-cert", "tls-key"}, {"tls-key", "tls-cert"}, {"tls-cert", "domain"},
	} {
		if f.set.Changed(pair[0]) && !f.set.Changed(pair[1]) {
			return fmt.Errorf("--%s needs --%s", pair[0], pair[1])
		}
	}
	switch {
	case f.codes != "scrambled" && f.codes != "plain":
		return fmt.Errorf("--codes must be scrambled or plain, not %q", f.codes)
	case f.codes == "plain" && f.set.Changed("code-length"):
		return errors.New("--code-length and --codes plain contradict each other; give one")
	case f.codeLength < encode.MinLength || f.codeLength > encode.MaxLength:
		return fmt.Errorf("--code-length must be 6, 7 or 8, not %d", f.codeLength)
	case !slices.Contains(store.RedirectStatuses(), f.config.Status):
		return fmt.Errorf("--status must be 301, 302, 307 or 308, not %d", f.config.Status)
	case f.logFormat != "text" && f.logFormat != "json":
		return fmt.Errorf("--log-format must be text or json, not %q", f.logFormat)
	}
	if _, err := target.AllowSchemes(f.config.AllowSchemes); err != nil {
		return fmt.Errorf("--allow-scheme: %w", err)
	}
	for _, step := range []func() error{f.checkURLs, f.checkProxies, f.checkSignOn, f.checkFiles} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (f *serveFlags) checkURLs() (err error) {
	for name, value := range map[string]*string{
		"root-url": &f.config.RootURL, "not-found-url": &f.config.NotFoundURL, "acme-directory": &f.acmeDirectory,
	} {
		if *value == "" {
			continue
		}
		if *value, err = target.WebSchemes().Clean(*value); err != nil {
			return fmt.Errorf("--%s: %w", name, err)
		}
	}
	return nil
}

func (f *serveFlags) checkProxies() error {
	if slices.Equal(f.proxies, []string{"none"}) {
		f.proxies = nil
	}
	if f.proxies == nil && f.visits.CountryHeader != "" {
		return errors.New("--country-header needs a --trusted-proxy to send it")
	}
	for _, text := range f.proxies {
		text = strings.TrimSpace(text)
		prefix, err := netip.ParsePrefix(text)
		if address, notOne := netip.ParseAddr(text); notOne == nil {
			prefix, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		if err != nil {
			return fmt.Errorf("--trusted-proxy: %q is no address or range such as 10.0.0.0/8", text)
		}
		f.config.TrustedProxies = append(f.config.TrustedProxies, prefix)
	}
	return nil
}

// checkFiles reads them before the data is opened, which remembers the settings.
func (f *serveFlags) checkFiles() (err error) {
	if f.config.Visits, err = visit.NewReader(f.visits); err != nil {
		return fmt.Errorf("--geoip or --country-header: %w", err)
	}
	f.config.KnowsCountries = f.config.Visits.KnowsCountries()
	if f.config.Blocklist != "" {
		if f.config.Blocklist, err = filepath.Abs(f.config.Blocklist); err == nil {
			f.config.Blocked, err = target.OpenBlocklist(f.config.Blocklist)
		}
		if err != nil {
			return fmt.Errorf("--blocklist: %w", err)
		}
	}
	if f.config.Files != "" {
		if _, err := os.ReadDir(f.config.Files); err != nil {
			return fmt.Errorf("--files needs a folder that can be read: %w", err)
		}
		if filepath.Base(f.config.Files) == ".well-known" {
			return errors.New("--files takes the folder that holds .well-known, not .well-known itself")
		}
	}
	if f.certificate.certFile != "" {
		if err := f.certificate.read(); err != nil {
			return err
		}
	}
	if f.backupDir != "" {
		if err := os.MkdirAll(f.backupDir, 0o700); err != nil {
			return fmt.Errorf("--backup-dir: %w", err)
		}
	}
	return nil
}

// checkCodes refuses a wish that existing data cannot meet.
func (f *serveFlags) checkCodes(have store.Codes) error {
	plain := have.Length == 0
	switch {
	case plain && (f.set.Changed("code-length") || f.set.Changed("codes") && f.codes != "plain"):
		return store.Invalidf("--codes and --code-length are fixed when the data is created, and its codes are plain")
	case !plain && (f.codes == "plain" || f.set.Changed("code-length") && f.codeLength != have.Length):
		return store.Invalidf("--codes and --code-length are fixed when the data is created, and its codes are scrambled, of length %d", have.Length)
	}
	return nil
}
