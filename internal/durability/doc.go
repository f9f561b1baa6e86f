// Package durability has only tests. They run the real program on data that uses every
// feature, on both engines, and check that it outlasts a new version, kill -9 and damage.
package durability
