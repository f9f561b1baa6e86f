//go:build linux

package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"
	bolt "go.etcd.io/bbolt"
)

// serveBaseline is the simplest program that does one of our jobs.
func serveBaseline(kind, address, argument string) error {
	switch kind {
	case "redirect":
		return http.ListenAndServe(address, bareHandler(argument))
	case "tls":
		return http.ListenAndServeTLS(address, argument, argument, bareHandler(destination(0)))
	case "bbolt":
		return http.ListenAndServe(address, creating(oneTransactionEach(argument)))
	}
	return http.ListenAndServe(address, creating(oneInsertEach(argument)))
}

func bareHandler(location string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", location)
		w.WriteHeader(http.StatusMovedPermanently)
	}
}

func creating(store func(url string) (uint64, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		id, err := store(strings.TrimPrefix(string(body), "url="))
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.WriteHeader(http.StatusCreated)
		fmt.Fprintln(w, id)
	}
}

func oneTransactionEach(path string) func(string) (uint64, error) {
	db := must(bolt.Open(path, 0o600, nil))
	return func(url string) (id uint64, err error) {
		err = db.Update(func(tx *bolt.Tx) error {
			links := must(tx.CreateBucketIfNotExists([]byte("links")))
			id = must(links.NextSequence())
			return links.Put(binary.BigEndian.AppendUint64(nil, id), []byte(url))
		})
		return id, err
	}
}

// insertTable is the least that can hold links.
const insertTable = "CREATE TABLE links (id bigserial PRIMARY KEY, url text NOT NULL)"

func oneInsertEach(address string) func(string) (uint64, error) {
	ctx := context.Background()
	pool := must(pgxpool.New(ctx, address))
	return func(url string) (id uint64, err error) {
		err = pool.QueryRow(ctx, "INSERT INTO links (url) VALUES ($1) RETURNING id", url).Scan(&id)
		return id, err
	}
}
