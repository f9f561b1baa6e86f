package visit

import (
	"net/http"
	"slices"
	"strings"
)

// WantsCard reports whether a bot's request is for the preview of a link in a chat
// app or on a social site. Search engines are not among those. iMessage and Signal
// need no entry, since they pose as Facebook's fetcher and as WhatsApp.
func WantsCard(r *http.Request) bool {
	agent := first(r.Header["User-Agent"])
	agent = strings.ToLower(agent[:min(len(agent), maxAgent)])
	return slices.ContainsFunc([]string{
		"facebookexternalhit", "facebot", "whatsapp/", "twitterbot", "linkedinbot", "pinterest", "redditbot", "tumblr/", "vkshare", "xing bot",
		"slackbot", "discordbot", "telegrambot", "skypeuripreview", "microsoftpreview", "google-pagerenderer", "snap url preview",
		"viber", "line-poker", "kakaotalk-scrap", "mattermost", "rocket.chat", "zulip", "synapse (bot",
		"cardyb", "mastodon/", "pleroma", "akkoma", "summalybot", "embedly", "iframely",
	}, func(name string) bool { return strings.Contains(agent, name) })
}
