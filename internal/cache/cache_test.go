package cache_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"shorten/internal/cache"
)

func TestDropsTheLeastRecentlyUsedAndTheExpired(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := cache.New[string, int](2, time.Minute)
		holds := func(want map[string]int) {
			t.Helper()
			got := map[string]int{}
			for _, key := range []string{"a", "b", "c"} {
				if value, found := c.Get(key); found {
					got[key] = value
				}
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		}
		c.Add("a", 1)
		c.Add("b", 2)
		time.Sleep(30 * time.Second)
		if c.Add("a", 9) {
			t.Error("a value was replaced")
		}
		c.Add("c", 3)
		holds(map[string]int{"a": 1, "c": 3})
		time.Sleep(30 * time.Second)
		holds(map[string]int{"c": 3})
	})
}
