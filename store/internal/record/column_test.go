package record

import (
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAppendEqualFindsNumbersOfEveryWidth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for width := 1; width <= maxWidth; width++ {
		largest := uint64(1)<<width - 1
		choices := []uint64{0, 1, largest / 2, largest/2 + 1, largest - 1, largest}
		numbers := []uint64{largest}
		for range 150 {
			numbers = append(numbers, choices[random.IntN(len(choices))])
		}
		data := append(AppendColumn(nil, numbers), make([]byte, ColumnPadding)...)
		column, _, ok := ReadColumn(data, len(numbers))
		if !ok {
			t.Fatalf("the column of width %d cannot be read", width)
		}
		for _, n := range choices {
			start := random.IntN(len(numbers))
			for _, end := range []int{start, (start + len(numbers)) / 2, len(numbers)} {
				var want []int32
				for i := start; i < end; i++ {
					if numbers[i] == n {
						want = append(want, int32(i))
					}
				}
				if diff := cmp.Diff(want, column.AppendEqual(nil, start, end, n)); diff != "" {
					t.Fatalf("width %d, number %d, indexes %d to %d (-want +got):\n%s", width, n, start, end, diff)
				}
			}
		}
	}
}
