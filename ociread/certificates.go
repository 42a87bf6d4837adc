package ociread

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/ociread/internal/textfile"
)

// tlsConfig reads certs.d folders as Docker does: "*.crt" are authorities, and
// "NAME.cert" with "NAME.key" is a client certificate.
func tlsConfig(registry string, opts Options) (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: opts.Insecure}
	var authorities []string
	if opts.CAFile != "" {
		authorities = append(authorities, opts.CAFile)
	}
	for _, dir := range certificateFolders() {
		entries, _ := os.ReadDir(filepath.Join(dir, registry)) // most registries have none
		for _, entry := range entries {
			file := filepath.Join(dir, registry, entry.Name())
			switch filepath.Ext(file) {
			case ".crt":
				authorities = append(authorities, file)
			case ".cert":
				pair, err := tls.LoadX509KeyPair(file, strings.TrimSuffix(file, ".cert")+".key")
				if err != nil {
					return nil, fmt.Errorf("client certificate %s: %w", file, err)
				}
				config.Certificates = append(config.Certificates, pair)
			}
		}
	}
	if len(authorities) == 0 {
		return config, nil // so the system's are loaded only if they are needed
	}
	var err error
	if config.RootCAs, err = x509.SystemCertPool(); err != nil {
		return nil, err
	}
	for _, file := range authorities {
		pem, err := textfile.Read(file)
		if err != nil {
			return nil, err
		}
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, &Error{Err: fmt.Errorf("%s holds no PEM certificate", file), Advice: "convert a DER file with openssl x509 -inform der"}
		}
	}
	return config, nil
}

func certificateFolders() []string {
	folders := []string{"/etc/docker/certs.d", "/etc/containers/certs.d", inHome(".docker", "certs.d"), inHome(".config", "containers", "certs.d")}
	return slices.DeleteFunc(folders, func(folder string) bool { return folder == "" })
}
