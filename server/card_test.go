package server_test

import (
	"net/http"
	"strings"
	"testing"
)

func TestACardShowsNoMoreThanTheRedirect(t *testing.T) {
	s := start(t)
	const link = `"url":"SITE/hidden","rules":[{"language":["de"],"deny":true},{"language":["fr"],"url":"SITE/french"}]`
	s.Add(withSite(`{"slug":"plain",` + link + `}`))
	s.Add(withSite(`{"slug":"card","card_title":"L",` + link + `}`))
	for language, status := range map[string]int{"de": http.StatusForbidden, "fr": http.StatusOK, "en": http.StatusOK} {
		redirect := s.Do("GET", "/plain", "", "User-Agent", chatBot, "Accept-Language", language)
		card := expect(t, s.Do("GET", "/card", "", "User-Agent", chatBot, "Accept-Language", language), status)
		for _, destination := range []string{site + "hidden", site + "french"} {
			equal(t, redirect.Location() == destination, strings.Contains(card.Body, destination))
		}
	}
}
