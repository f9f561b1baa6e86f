package api_test

import (
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"

	"shorten/internal/api"
	"shorten/internal/testbed"
)

// A filter that got lost on the way would make "all that match" change other links.
func TestABulkFilterHasEveryFilterOfAList(t *testing.T) {
	var q api.LinkQuery
	testbed.Fill(reflect.ValueOf(&q).Elem(), "query")
	q.Sort, q.Limit, q.Cursor = "", 0, ""
	if diff := cmp.Diff(q, q.Filter().Query()); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
