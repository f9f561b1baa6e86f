package server_test

import (
	"errors"
	"strings"
	"testing"

	"shorten/internal/api"
	"shorten/server/servertest"
	"shorten/store"
)

func TestRevokingByIDSparesANewerKeyOfTheSameName(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	add := func() api.Key { return servertest.JSON[api.Key](t, s.API("POST", "/keys", `{"name": "phone"}`)) }
	old := add()
	if err := s.RevokeKey(t.Context(), s.Owner, api.KeyRef{Name: "phone", ID: old.ID}); err != nil {
		t.Fatal(err)
	}
	newer := add()
	if err := s.RevokeKey(t.Context(), s.Owner, api.KeyRef{Name: "phone", ID: old.ID}); !errors.Is(err, store.ErrConflict) {
		t.Errorf("revoking the old key again gave %v", err)
	}
	if a := s.Do("GET", "/api/v1/links", "", "X-Api-Key", newer.Secret); a.Status != 200 {
		t.Errorf("the newer key got %d %s", a.Status, a.Body)
	}
}

func TestOnlyTheDataHoldsTheSecretOfAYOURLSKey(t *testing.T) {
	s := servertest.Start(t, servertest.Options{})
	for _, role := range []string{"admin", "read"} {
		if a := s.API("POST", "/keys", `{"name": "blog", "yourls": true, "role": "`+role+`"}`); a.Status != 400 {
			t.Errorf("the role %s got %d %s", role, a.Status, a.Body)
		}
	}
	plain := s.Key("phone", store.RoleCreate)
	key := servertest.JSON[api.Key](t, s.API("POST", "/keys", `{"name": "blog", "yourls": true}`))
	if key.Role != store.RoleCreate || !key.YOURLS {
		t.Fatalf("the key is %+v", key)
	}
	s.Do("POST", "/api/v1/links", "url=https://example.com/", "X-Api-Key", key.Secret)
	for _, path := range []string{"/keys", "/audit", "/links", "/export"} {
		if a := s.API("GET", path, ""); !strings.Contains(a.Body, "blog") || strings.Contains(a.Body, key.Secret) {
			t.Errorf("%s must name the key, and not show its secret: %s", path, a.Body)
		}
	}
	data := s.API("GET", "/backup", "").Body
	if !strings.Contains(data, key.Secret) || strings.Contains(data, plain) {
		t.Error("the data must hold the secret of the YOURLS key, and of no other")
	}
}
