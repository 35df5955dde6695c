package document

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/virga/virga/engine"
	"github.com/virga/virga/workloads"
)

// A Decoder is a type that reads itself from a TOML value.
type Decoder interface{ Decode(value any) error }

// Decode fills in what target points to from a TOML value, and leaves alone the fields that the value lacks.
//
// A struct's fields are named by their `key` tags, and limited by the tags `min`, `above`, `max` and `oneof`.
// A struct may have the methods Defaults(), called first, and Check() error, called last.
// A single value is taken for a list of one.
func Decode(value, target any) error { return decode(value, reflect.ValueOf(target).Elem(), "") }

// DecodeWithin is Decode under the limits of a field's tag.
func DecodeWithin(value, target any, limits reflect.StructTag) error {
	return decode(value, reflect.ValueOf(target).Elem(), limits)
}

func decode(value any, into reflect.Value, tag reflect.StructTag) (err error) {
	switch target := into.Addr().Interface().(type) {
	case Decoder:
		return target.Decode(value)
	case *any:
		*target = value
		return nil
	case *engine.Time:
		if *target, err = Duration(value); err == nil {
			err = checkRange(target.Seconds(), tag)
		}
		return err
	case *workloads.Bytes:
		if *target, err = Size(value); err == nil {
			err = checkRange(float64(*target), tag)
		}
		return err
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return decode(value, into.Elem(), tag)
	case reflect.Struct:
		return decodeStruct(value, into)
	case reflect.Slice:
		return decodeList(List(value), into, tag)
	case reflect.Map:
		return decodeMap(value, into, tag)
	case reflect.String:
		return decodeString(value, into, tag)
	case reflect.Bool:
		b, err := strconv.ParseBool(strings.ToLower(fmt.Sprint(value)))
		if into.SetBool(b); err != nil {
			return Expected("true or false", value)
		}
		return nil
	}
	return decodeNumber(value, into, tag)
}

// A Field is a struct field that a scenario can set.
type Field struct {
	Key, Doc string
	Value    reflect.Value
	tag      reflect.StructTag
}

// OneOf lists the words that the field may be, if it is limited to some.
func (f Field) OneOf() []string { return strings.Fields(f.tag.Get("oneof")) }

// Fields lists the fields with `key` tags of a struct and of those that it embeds.
func Fields(s reflect.Value) (fields []Field) {
	for _, f := range reflect.VisibleFields(s.Type()) {
		if key := f.Tag.Get("key"); key != "" {
			fields = append(fields, Field{key, f.Tag.Get("doc"), s.FieldByIndex(f.Index), f.Tag})
		}
	}
	return fields
}

// CheckOptions refuses a value that is not a struct, or that has a key which cannot be decoded.
func CheckOptions(options any) error {
	t := reflect.TypeOf(options)
	if t == nil || t.Kind() != reflect.Struct {
		return errors.New("must be a struct; use struct{}{} for none")
	}
	for _, f := range reflect.VisibleFields(t) {
		kind := f.Type.Kind()
		if unfit := !f.IsExported() || kind >= reflect.Uint && kind <= reflect.Uintptr || kind == reflect.Func || kind == reflect.Chan || kind == reflect.Array; unfit && f.Tag.Get("key") != "" {
			return fmt.Errorf("have the field %s, which must be exported, and a signed number, text, bool, slice, map or struct", f.Name)
		}
	}
	return nil
}

func decodeStruct(value any, into reflect.Value) error {
	fields := Fields(into)
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.Key
	}
	t, ok := value.(Table)
	if !ok {
		return Expected("a table with keys from "+strings.Join(keys, ", "), value)
	}
	if s, ok := into.Addr().Interface().(interface{ Defaults() }); ok {
		s.Defaults()
	}
	given := make([]bool, len(fields))
	for _, key := range Keys(t) {
		i, err := Choose("key", key, keys)
		if err != nil {
			return UnknownKey{err, key}
		}
		if given[i] {
			return Errorf(keys[i], "is given twice, in different spellings; remove one")
		}
		given[i] = true
		if err := decode(t[key], fields[i].Value, fields[i].tag); err != nil {
			return At(key, err)
		}
	}
	if s, ok := into.Addr().Interface().(interface{ Check() error }); ok {
		return s.Check()
	}
	return nil
}

func decodeList(list []any, into reflect.Value, tag reflect.StructTag) error {
	if len(list) == 0 {
		return errors.New("is an empty list; give it a member, or remove it")
	}
	into.Set(reflect.MakeSlice(into.Type(), len(list), len(list)))
	for i, member := range list {
		err := decode(member, into.Index(i), tag)
		if _, isTable := member.(Table); isTable {
			err = At(cmp.Or(MemberName(member), strconv.Itoa(i)), err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func decodeMap(value any, into reflect.Value, tag reflect.StructTag) error {
	t, ok := value.(Table)
	if !ok {
		return Expected("a table", value)
	}
	into.Set(reflect.MakeMap(into.Type()))
	for _, key := range Keys(t) {
		member := reflect.New(into.Type().Elem()).Elem()
		if err := decode(t[key], member, tag); err != nil {
			return At(key, err)
		}
		into.SetMapIndex(reflect.ValueOf(key), member)
	}
	return nil
}

func decodeString(value any, into reflect.Value, tag reflect.StructTag) error {
	switch value.(type) {
	case string, int64:
	default:
		return Expected("text in quotes", value)
	}
	s := fmt.Sprint(value)
	if known := strings.Fields(tag.Get("oneof")); len(known) > 0 {
		i, err := Choose("value", s, known)
		if err != nil {
			return err
		}
		s = known[i]
	}
	into.SetString(s)
	return nil
}

func decodeNumber(value any, into reflect.Value, tag reflect.StructTag) error {
	n, err := Number(value)
	if err == nil {
		err = checkRange(n, tag)
	}
	whole, isWhole := value.(int64)
	switch {
	case err != nil:
		return err
	case into.CanFloat():
		into.SetFloat(n)
	case isWhole:
		into.SetInt(whole)
	case n != math.Trunc(n) || math.Abs(n) > 1<<53:
		return Expected("a whole number", value)
	default:
		into.SetInt(int64(n))
	}
	return nil
}

func checkRange(n float64, tag reflect.StructTag) error {
	for _, limit := range []struct {
		tag, words string
		holds      func(limit float64) bool
	}{
		{"min", "at least", func(limit float64) bool { return n >= limit }},
		{"above", "above", func(limit float64) bool { return n > limit }},
		{"max", "at most", func(limit float64) bool { return n <= limit }},
	} {
		if v, err := strconv.ParseFloat(tag.Get(limit.tag), 64); err == nil && !limit.holds(v) {
			return fmt.Errorf("must be %s %s, not %v", limit.words, tag.Get(limit.tag), n)
		}
	}
	return nil
}
