package testbed

import (
	"fmt"
	"reflect"
	"time"
)

// Fill sets v, and everything in it, to a value that is not zero. A list gets two
// items. Text is a URL that is valid in a template too, and differs with name.
func Fill(v reflect.Value, name string) {
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(4_000_000_000+int64(len(name)), 0).UTC()))
	case kind == reflect.String:
		v.SetString("https://example.com/" + name + "/{1}")
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(int64(1 + len(name)%40))
	case v.CanUint():
		v.SetUint(uint64(1 + len(name)%40))
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		Fill(v.Elem(), name)
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		for i := range v.Len() {
			Fill(v.Index(i), fmt.Sprint(name, i))
		}
	case kind == reflect.Struct:
		for field, value := range v.Fields() {
			Fill(value, name+"-"+field.Name)
		}
	default:
		panic(fmt.Sprintf("Fill does not know the type %s", v.Type()))
	}
}
