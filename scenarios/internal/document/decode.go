package document

import (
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
// A struct may have the method Defaults(), which is called first, and the method Check() error, which is called last.
// Where a list is expected, a single value is taken for a list of one.
func Decode(value, target any) error { return DecodeWithin(value, target, "") }

// DecodeWithin is like Decode, but applies limits that are written like a field's tag.
func DecodeWithin(value, target any, limits reflect.StructTag) error {
	return decode(value, reflect.ValueOf(target).Elem(), limits)
}

func decode(value any, into reflect.Value, limits reflect.StructTag) (err error) {
	switch target := into.Addr().Interface().(type) {
	case Decoder:
		return target.Decode(value)
	case *any:
		*target = value
		return nil
	case *engine.Time:
		seconds, err := Seconds(value)
		if err != nil {
			return err
		}
		*target = engine.Seconds(seconds)
		return checkRange(target.Seconds(), limits)
	case *workloads.Bytes:
		*target, err = Size(value)
		if err != nil {
			return err
		}
		return checkRange(float64(*target), limits)
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return decode(value, into.Elem(), limits)
	case reflect.Struct:
		return decodeStruct(value, into)
	case reflect.Slice:
		return decodeList(List(value), into, limits)
	case reflect.Map:
		return decodeMap(value, into, limits)
	case reflect.String:
		return decodeString(value, into, limits)
	case reflect.Bool:
		return decodeBool(value, into)
	}
	return decodeNumber(value, into, limits)
}

func decodeStruct(value any, into reflect.Value) error {
	fields := Fields(into)
	knownKeys := make([]string, len(fields))
	for i, field := range fields {
		knownKeys[i] = field.Key
	}
	table, ok := value.(Table)
	if !ok {
		return Expected("a table with keys from "+strings.Join(knownKeys, ", "), value)
	}
	target := into.Addr().Interface()
	if defaulter, ok := target.(interface{ Defaults() }); ok {
		defaulter.Defaults()
	}
	given := make([]bool, len(fields))
	for _, key := range Keys(table) {
		i, err := ChooseKey(key, knownKeys)
		if err != nil {
			return err
		}
		if given[i] {
			return Errorf(knownKeys[i], "is given twice, in different spellings; remove one")
		}
		given[i] = true
		if err := decode(table[key], fields[i].Value, fields[i].tag); err != nil {
			return At(key, err)
		}
	}
	if checker, ok := target.(interface{ Check() error }); ok {
		return checker.Check()
	}
	return nil
}

func decodeList(list []any, into reflect.Value, limits reflect.StructTag) error {
	if len(list) == 0 {
		return errors.New("is an empty list; give it a member, or remove it")
	}
	into.Set(reflect.MakeSlice(into.Type(), len(list), len(list)))
	for i, member := range list {
		err := decode(member, into.Index(i), limits)
		if err == nil {
			continue
		}
		// The error shows a plain value, so only a table needs to be named.
		if _, isTable := member.(Table); isTable {
			return At(nameOrIndex(member, i), err)
		}
		return err
	}
	return nil
}

func decodeMap(value any, into reflect.Value, limits reflect.StructTag) error {
	table, ok := value.(Table)
	if !ok {
		return Expected("a table", value)
	}
	into.Set(reflect.MakeMap(into.Type()))
	for _, key := range Keys(table) {
		member := reflect.New(into.Type().Elem()).Elem()
		if err := decode(table[key], member, limits); err != nil {
			return At(key, err)
		}
		into.SetMapIndex(reflect.ValueOf(key), member)
	}
	return nil
}

// decodeString also takes a whole number, as in name = 1.
func decodeString(value any, into reflect.Value, limits reflect.StructTag) error {
	_, isWhole := value.(int64)
	if !isText(value) && !isWhole {
		return Expected("text in quotes", value)
	}
	text := fmt.Sprint(value)
	if allowed := allowedWords(limits); len(allowed) > 0 {
		i, err := Choose("value", text, allowed)
		if err != nil {
			return err
		}
		text = allowed[i]
	}
	into.SetString(text)
	return nil
}

func decodeBool(value any, into reflect.Value) error {
	truth, err := strconv.ParseBool(strings.ToLower(fmt.Sprint(value)))
	if err != nil {
		return Expected("true or false", value)
	}
	into.SetBool(truth)
	return nil
}

func decodeNumber(value any, into reflect.Value, limits reflect.StructTag) error {
	number, err := Number(value)
	if err != nil {
		return err
	}
	if err := checkRange(number, limits); err != nil {
		return err
	}
	if into.CanFloat() {
		into.SetFloat(number)
		return nil
	}
	// A TOML integer is taken as it is, because a float64 holds whole numbers exactly only up to this size.
	const largestExact = 1 << 53
	if whole, ok := value.(int64); ok {
		into.SetInt(whole)
		return nil
	}
	if number != math.Trunc(number) || math.Abs(number) > largestExact {
		return Expected("a whole number", value)
	}
	into.SetInt(int64(number))
	return nil
}

// inFull gives a number with all its digits, unless that would take many zeros.
func inFull(number float64) string {
	if size := math.Abs(number); size < 1 || size > 1e15 {
		return fmt.Sprint(number)
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}

// checkRange holds a number to the limits `min`, `above` and `max`, where the tag has them.
func checkRange(number float64, limits reflect.StructTag) error {
	if least, err := strconv.ParseFloat(limits.Get("min"), 64); err == nil && number < least {
		return fmt.Errorf("must be at least %s, not %v", limits.Get("min"), inFull(number))
	}
	if bound, err := strconv.ParseFloat(limits.Get("above"), 64); err == nil && number <= bound {
		return fmt.Errorf("must be above %s, not %v", limits.Get("above"), inFull(number))
	}
	if most, err := strconv.ParseFloat(limits.Get("max"), 64); err == nil && number > most {
		return fmt.Errorf("must be at most %s, not %v", limits.Get("max"), inFull(number))
	}
	return nil
}
