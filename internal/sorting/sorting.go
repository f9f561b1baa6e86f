// Package sorting sorts the lists whose speed does not matter. The package slices is
// quicker, but adds about 20 KB to the executable for each type that it sorts.
package sorting

import "sort"

// Stable is slices.SortStableFunc.
func Stable[T any](list []T, compare func(a, b T) int) {
	sort.SliceStable(list, func(i, j int) bool { return compare(list[i], list[j]) < 0 })
}
