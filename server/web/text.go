package web

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"shorten/internal/target"
)

// readable returns one of our own URLs as a person would write it.
func readable(shortURL string) string {
	_, address, _ := strings.Cut(shortURL, "://")
	if decoded, err := url.PathUnescape(address); err == nil {
		return decoded
	}
	return address
}

// brief cuts a long text, but leaves more than fits on a line, so that the style sheet decides where it ends.
func brief(text string) string {
	const longest = 200
	text = strings.TrimPrefix(text, "https://")
	if utf8.RuneCountInString(text) > longest {
		return string([]rune(text)[:longest]) + "…"
	}
	return text
}

// A monogram stands where other sites would load a destination's icon.
type monogram struct {
	Letter string
	Hue    int
}

func initial(destination string) monogram {
	const hues = 6
	host := strings.TrimPrefix(target.Host(destination), "www.")
	if host == "" {
		return monogram{Letter: "#"}
	}
	first, _ := utf8.DecodeRuneInString(host)
	return monogram{string(unicode.ToUpper(first)), (int(first) + len(host)) % hues}
}

// number groups the digits of a count.
func number(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

// sentence starts a text with a capital, and spells a name such as used_up as words.
func sentence(text string) string {
	if !strings.Contains(text, " ") {
		text = strings.ReplaceAll(text, "_", " ")
	}
	word, _, _ := strings.Cut(text, " ")
	if word == "" || strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// A moment is a time in the browser's zone. The zero moment is not set.
type moment struct{ time.Time }

func (c *call) moment(t *time.Time) moment {
	if t == nil {
		return moment{}
	}
	return moment{t.In(c.zone)}
}

// Date returns the day, with its year unless that is the present one.
func (m moment) Date() string {
	if m.Year() == time.Now().In(m.Location()).Year() {
		return m.Format("Jan 2")
	}
	return m.Format("Jan 2, 2006")
}

// Full returns the date, the time and the zone.
func (m moment) Full() string { return m.Format("Jan 2, 2006, 15:04 MST") }

// enumerate joins the first few items as a sentence would.
func enumerate(items []string) string {
	const most = 5
	if len(items) > most {
		items = append(items[:most-1:most-1], strconv.Itoa(len(items)-most+1)+" more")
	}
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// fieldLabel returns what the pages call a field of the API.
func fieldLabel(name string) string {
	return cmp.Or(map[string]string{
		"url": "destination", "starts_at": "start", "expires_at": "expiry", "max_clicks": "click limit",
		"redirect_status": "redirect status", "forward_query": "query forwarding", "forward_path": "path forwarding",
		"fallback_url": "fallback", "card_description": "card text",
	}[name], strings.ReplaceAll(name, "_", " "))
}
