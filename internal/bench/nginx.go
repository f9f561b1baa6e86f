//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// The time that nginx takes to read a map grows with the square of its length.
const largestMap = 1_000_000

const nginxConfig = `daemon off; master_process off; pid nginx.pid; events {}
http {
	access_log off; keepalive_requests 1000000000;
	client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
	map_hash_max_size %d; map_hash_bucket_size 256;
	map $uri $destination { include links.map; }
	server {
		listen %s;
		if ($destination = "") { return 404; }
		return 301 $destination;
	}
}`

// compareWithNginx prints our rate against that of nginx with a static map of the same
// plain links. It counts nothing and is not written in Go, so it is the outer limit.
func (b *bench) compareWithNginx() {
	const what = "uniform codes, to nginx's map"
	if _, err := exec.LookPath("nginx"); err != nil || b.links > largestMap {
		report(what, "left out: it needs nginx, and at most %d links", largestMap)
		return
	}
	d := b.plainDataset(b.links)
	// A map ignores case, so the few codes that differ only in that share a destination.
	seen := map[string]bool{}
	writeLines(b.path("links.map"), len(d.codes), func(n int) string {
		code := strings.ToLower(d.codes[n])
		if seen[code] {
			return ""
		}
		seen[code] = true
		return fmt.Sprintf("/%s %q;", code, destination(n))
	})
	address := freeAddress()
	check(os.WriteFile(b.path("nginx.conf"), fmt.Appendf(nil, nginxConfig, 2*b.links+2048, address), 0o600))
	nginx := b.launch(pinned(serverCore, "nginx", "-p", b.dir, "-c", "nginx.conf", "-e", "stderr"), address)
	b.duel(what, b.serve(d.db), nginx, visits(uniform(d.codes), browserHeaders), runs)
}
