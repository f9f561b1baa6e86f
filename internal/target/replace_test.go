package target_test

import (
	"strings"
	"testing"

	"shorten/internal/target"
)

func TestReplacement(t *testing.T) {
	// Each line is the old start, the new start, a destination, and what becomes of it.
	for line := range strings.Lines(`https://old.example.com https://new.example.com https://old.example.com/a%2fb//c?x=%41&y#z https://new.example.com/a%2fb//c?x=%41&y#z
https://old.example.com https://new.example.com https://old.example.com https://new.example.com
https://old.example.com https://new.example.com HTTPS://Old.Example.com?A https://new.example.com?A
https://old.example.com https://new.example.com https://old.example.com.example.net/ same
https://old.example.com https://new.example.com https://old.example.com:8443/ same
https://old.example.com https://new.example.com https://old.example.com@example.net/ same
https://old.example.com https://new.example.com https://example.net/?u=https://old.example.com/ same
https://old.example.com https://new.example.com http://old.example.com/ same
old.example.com example.com/blog https://old.example.com/post https://example.com/blog/post
old.example.com:8080 example.com https://old.example.com:8080/post https://example.com/post
https://old.example.com/ https://new.example.com https://old.example.com/post https://new.example.com/post
https://old.example.com/ https://new.example.com/ https://old.example.com https://new.example.com/
https://old.example.com https://new.example.com/ https://old.example.com/post https://new.example.com/post
https://example.com/blog https://example.com/news https://example.com/blogroll same
https://example.com/blog https://example.com/news https://example.com/Blog/a same
https://example.com/blog/ https://example.com/news https://example.com/blog/?p=1 https://example.com/news?p=1
https://example.com https://example.com/2020 https://example.com/a https://example.com/2020/a
https://example.com https://example.com/2020 https://example.com/2020/a same
https://example.com/p?id=1 https://example.com/q?id=7 https://example.com/p?id=12 same
https://example.com/p?id=1 https://example.com/q?id=7 https://example.com/p?id=1&x https://example.com/q?id=7&x
https://example.com/p?id= https://example.com/posts https://example.com/p?id=12 https://example.com/posts/12
https://example.com/p?id=1 https://example.com/one https://example.com/p?id=1&x refused
https://old.example.com https://example.com/?from=old https://old.example.com/post refused
https://example.com/bücher https://example.com/books https://example.com/b%C3%BCcher/1 https://example.com/books/1
https://bücher.example https://books.example https://xn--bcher-kva.example/1 https://books.example/1
http:// https:// http://example.com/a https://example.com/a
http:// https:// https://example.com/http://a same
mailto:a@example.com mailto:b@example.com mailto:a@example.com?subject=x mailto:b@example.com?subject=x
mailto:a@example.com mailto:b@example.com mailto:a@example.com.example.net same`) {
		parts := strings.Fields(line)
		from, fromErr := target.ParsePrefix(parts[0])
		to, toErr := target.ParsePrefix(parts[1])
		replacement, err := target.NewReplacement(from, to)
		if fromErr != nil || toErr != nil || err != nil {
			t.Fatalf("%s: %v, %v, %v", line, fromErr, toErr, err)
		}
		got := "same"
		if replacement.Matches(parts[2]) && !replacement.IsMoved(parts[2]) {
			if got, err = replacement.Apply(parts[2]); err != nil {
				got = "refused"
			}
		}
		if got != parts[3] {
			t.Errorf("%s: got %s", strings.TrimSpace(line), got)
		}
	}
}
