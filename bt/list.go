package bt

// List returns a [Table] of booleans, numbers and strings that, unlike a Go slice, is saved without a [Codec].
func List(items ...Value) Value { return Object(append(itemList{}, items...)) }
