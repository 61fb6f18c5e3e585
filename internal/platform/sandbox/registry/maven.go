package registry

import (
	"bytes"
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/skeptic/skeptic/internal/platform/sandbox/proxy"
)

// element is an XML element without its attributes and comments.
type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

// all returns the elements at a path below e.
func (e element) all(path ...string) (found []element) {
	if len(path) == 0 {
		return []element{e}
	}
	for _, child := range e.Children {
		if child.XMLName.Local == path[0] {
			found = append(found, child.all(path[1:]...)...)
		}
	}
	return found
}

func (e element) text(name string) string {
	for _, child := range e.all(name) {
		return expand(strings.TrimSpace(child.Text))
	}
	return ""
}

// mavenLogins are put together last, since they are spread over three files.
type mavenLogins struct {
	servers, proxies []element
	// repositories holds the addresses for each id.
	repositories map[string][]*url.URL
	master       string
}

// mavenShown lists the children to keep, for each element that may hold a secret.
var mavenShown = map[string][]string{
	"settings": {"mirrors", "profiles", "activeProfiles", "pluginGroups"},
	"profile":  {"id", "activation", "repositories", "pluginRepositories"},
}

func (s *Settings) mavenFile(text string) (string, error) {
	var root element
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(declared string, r io.Reader) (io.Reader, error) {
		if utf8.ValidString(text) { // UTF-16 is decoded already
			return r, nil
		}
		return charset.NewReaderLabel(declared, r)
	}
	decoder.Entity = xml.HTMLEntity
	if err := decoder.Decode(&root); err != nil {
		return "", errors.New("it is not XML; `mvn validate` says why") // the parser's error may quote a password
	}
	if root.XMLName.Local != "settings" {
		s.maven.master = root.text("master")
		return "<settingsSecurity/>", nil
	}
	s.maven.servers = append(s.maven.servers, root.all("servers", "server")...)
	s.maven.proxies = append(root.all("proxies", "proxy"), s.maven.proxies...)
	var properties []string
	for _, list := range root.all("profiles", "profile", "properties") {
		for _, property := range list.Children {
			properties = append(properties, "${"+property.XMLName.Local+"}", list.text(property.XMLName.Local))
		}
	}
	shown, err := xml.Marshal(s.mavenElement(root, strings.NewReplacer(properties...)))
	return string(shown), err
}

func (s *Settings) mavenElement(e element, properties *strings.Replacer) element {
	shown := element{XMLName: xml.Name{Local: e.XMLName.Local}, Text: strings.TrimSpace(e.Text)}
	for _, child := range e.Children {
		if kept, limited := mavenShown[e.XMLName.Local]; limited && !slices.Contains(kept, child.XMLName.Local) {
			continue
		}
		if child.XMLName.Local == "url" && e.text("blocked") != "true" {
			child.Text = s.registries(properties.Replace(e.text("url")))
			s.maven.name(e.text("id"), registryURL(child.Text))
		}
		shown.Children = append(shown.Children, s.mavenElement(child, properties))
	}
	return shown
}

func (m *mavenLogins) name(id string, at *url.URL) {
	if m.repositories == nil {
		m.repositories = map[string][]*url.URL{}
	}
	if at != nil {
		m.repositories[id] = append(m.repositories[id], at)
	}
}

// resolve returns a login for each server whose id has an address in the user's
// settings. A project's pom is ignored, since it could send that id's login anywhere.
func (m *mavenLogins) resolve() (logins []proxy.Login, err error) {
	for _, server := range m.servers {
		for _, at := range m.repositories[server.text("id")] {
			header := http.Header{}
			if name := server.text("username"); name != "" {
				password, err := m.password(server)
				if err != nil {
					return nil, err
				}
				header = proxy.Basic(name, password)
			}
			for _, property := range server.all("configuration", "httpHeaders", "property") {
				header.Set(property.text("name"), property.text("value"))
			}
			logins = append(logins, proxy.Login{URL: at, Header: header})
		}
	}
	return logins, nil
}

// upstream returns the first active proxy and the hosts that bypass it.
func (m *mavenLogins) upstream() (address, excepted string, err error) {
	for _, p := range m.proxies {
		if p.text("active") == "false" {
			continue
		}
		u := url.URL{Scheme: "http", Host: net.JoinHostPort(p.text("host"), cmp.Or(p.text("port"), "8080"))}
		password, err := m.password(p)
		if name := p.text("username"); name != "" {
			u.User = url.UserPassword(name, password)
		}
		return u.String(), strings.ReplaceAll(p.text("nonProxyHosts"), "|", ","), err
	}
	return "", "", nil
}

var encrypted = regexp.MustCompile(`(?:^|[^\\$])\{([A-Za-z0-9+/]{40,}=*)\}`)

// password undoes `mvn --encrypt-password` where that was used.
func (m *mavenLogins) password(owner element) (string, error) {
	password := owner.text("password")
	if !encrypted.MatchString(password) {
		return password, nil
	}
	master, _ := decrypt(m.master, "settings.security")
	if password, ok := decrypt(password, master); ok {
		return password, nil
	}
	return "", fmt.Errorf("the password of %q in Maven's settings.xml does not open with the master password in ~/.m2/settings-security.xml; "+
		"encrypt it again, or give it as ${env.NAME}", owner.text("id"))
}

// decrypt opens Maven 3's form: 8 bytes of salt, the number of filler bytes at the
// end, and AES-CBC under the SHA-256 of the passphrase and the salt.
func decrypt(text, passphrase string) (string, bool) {
	match := encrypted.FindStringSubmatch(text)
	if match == nil {
		return "", false
	}
	data, err := base64.StdEncoding.DecodeString(match[1])
	if err != nil {
		return "", false
	}
	size := len(data) - 9 - int(data[8])
	secret := sha256.Sum256(append([]byte(passphrase), data[:8]...))
	block, err := aes.NewCipher(secret[:16])
	if err != nil || size <= 0 || size%aes.BlockSize != 0 {
		return "", false
	}
	plain := make([]byte, size)
	cipher.NewCBCDecrypter(block, secret[16:]).CryptBlocks(plain, data[9:9+size])
	padding := plain[size-1:]
	plain, ok := bytes.CutSuffix(plain, bytes.Repeat(padding, int(padding[0])))
	return string(plain), ok && padding[0] > 0
}

// MavenThrough returns shown settings, or none, with the proxy at host and port.
// Maven reads no proxy from the environment.
func MavenThrough(shown, host, port string) string {
	var proxies string
	for _, protocol := range []string{"http", "https"} {
		proxies += fmt.Sprintf("<proxy><id>skeptic-%[1]s</id><protocol>%[1]s</protocol><host>%s</host><port>%s</port></proxy>", protocol, host, port)
	}
	return "<settings><proxies>" + proxies + "</proxies>" + cmp.Or(strings.TrimPrefix(shown, "<settings>"), "</settings>")
}
