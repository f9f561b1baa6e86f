package api

// A Share is the secret address that shows one link's clicks.
type Share struct {
	URL string `json:"url"`
}
